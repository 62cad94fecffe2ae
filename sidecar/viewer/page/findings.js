// Where code breaks a decision, down to the line.

import { h, prose, some } from "./dom.js";
import { source } from "./source.js";

export const STATES = { violation: "violation", advice: "notice", baselined: "baselined", waived: "waived" };

const countOf = (state, count) =>
  `${count.toLocaleString()} ${STATES[state]}${count !== 1 && ["violation", "advice"].includes(state) ? "s" : ""}`;

export const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
export const worstState = (counts) => Object.keys(STATES).find((state) => counts[state]);

export function countBadges(counts) {
  const states = Object.keys(STATES).filter((state) => counts[state]);
  const badges = states.map((state) => h("span.badge", { dataset: { state } }, countOf(state, counts[state])));
  return h("span.counts", badges.length ? badges : h("span.badge", { dataset: { state: "clean" } }, "no violations"));
}

/** A check that can't fire finds nothing, which is not to say that its decision holds. */
export function verdictBadges({ counts, idle }) {
  if (!idle) return countBadges(counts);
  const badges = total(counts) ? countBadges(counts) : h("span.counts");
  badges.append(h("span.badge", { dataset: { state: "baselined" }, title: idle }, "a check can't fire"));
  return badges;
}

/** A path, which in an editor opens its file. */
export function fileLink(name, path, line) {
  return path && source.openFile
    ? h("button.link.file", { onclick: () => source.openFile(path, line) }, name)
    : h("span.file", name);
}

export const placeLink = ({ path, line }) => fileLink(`${path}:${line}`, path, line);

export function places(id, verdict) {
  const unlisted = total(verdict.counts) - verdict.places.length;
  return h(
    "div.places",
    some(id, verdict.places, 5, place),
    unlisted > 0 && h("p.faint", prose(`${unlisted.toLocaleString()} more are not listed here.`)),
  );
}

function place(found) {
  const { state, message, reason } = found;
  return h(
    "div.place",
    { dataset: { state } },
    h("div.where", placeLink(found), h("span.badge", { dataset: { state } }, STATES[state])),
    found.code.length > 0 && excerpt(found),
    h("p.faint", reason ? ["Waived: ", h("q", reason)] : prose(message)),
  );
}

function excerpt({ code, line, span: [from, to] }) {
  const indent = Math.min(...code.map(([, text]) => text.search(/\S/)), from - 1);
  const lines = code.map(([number, text]) => {
    const letters = [...text]; // columns count code points
    const cut = (start, end) => letters.slice(start, end).join("");
    const end = to ? to - 1 : letters.length;
    const content = number === line ? [cut(indent, from - 1), h("mark", cut(from - 1, end)), cut(end)] : cut(indent);
    return h(number === line ? "div.hit" : "div", h("span.gutter", String(number)), h("span", content));
  });
  return h("pre.excerpt", lines);
}
