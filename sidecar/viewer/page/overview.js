// The first view: how much is enforced, whether it holds, and what waits for someone.

import { filter, state } from "./address.js";
import { boundary } from "./boundaries.js";
import { $, caveatBadge, counted, day, fill, fold, h, moment, prose, some } from "./dom.js";
import { fileLink, placeLink, places, total, verdictBadges } from "./findings.js";
import { folderMap } from "./folders.js";
import { source } from "./source.js";
import { NO_FILTERS } from "./store.js";
import { blend } from "./timeline.js";

export const ENFORCEMENTS = {
  checked: "A written check enforces it",
  guidance: "Someone has said why no check can express it",
  open: "It has neither a check nor guidance",
};
const TOTALS = ["violation", "baselined", "waived"];

export class Overview {
  /** By card, what it was last drawn from. */
  #drawnFrom = {};

  constructor(choose, reports, checkAgain) {
    Object.assign(this, { choose, reports, checkAgain });
  }

  show(store) {
    this.store = store;
    const { lint, folders, attention, weakened } = this.reports.found;
    const inCheckout = store.hasCheckout && (source.kind !== "saved" || Boolean(lint));
    const width = $("#overview").clientWidth;
    const bounded = lint?.data?.decisions.some((verdict) => verdict.boundaries.length);
    this.#card("summary", true, [], () => this.#summary());
    this.#card("enforcement", true, [], () => this.#enforcement());
    this.#card("today", true, [lint, this.reports.running], () => this.#today(inCheckout, lint));
    this.#card("checks", lint?.data?.decisions.length, [lint], () => this.#checks(lint.data));
    this.#card("bounds", bounded, [lint], () => this.#boundaries(lint.data));
    this.#card("folders", inCheckout && folders?.data?.folders.length !== 0, [folders, lint, state.folder, width], () =>
      arrived(folders, (data) =>
        folderMap(data, lint?.data?.folders ?? [], $("#folders").clientWidth, (key, note) => this.#line(key, note)),
      ),
    );
    this.#card("attention", source.kind !== "saved" || attention, [attention], () =>
      arrived(attention, (data) => this.#attention(data)),
    );
    this.#card("weakened", inCheckout && source.kind !== "saved", [weakened], () =>
      arrived(weakened, (data) => this.#weakened(data)),
    );
    const decided = store.decisions.filter((node) => node.status !== "proposed");
    this.#card("lately", decided.length, [], () =>
      some("lately", decided, 4, (node) => this.#line(node.key, "", day(node.created))),
    );
    const goals = store.newest.filter((node) => node.type === "goal" && !node.helper && node.edges.length);
    this.#card("goals", goals.length, [], () => some("goals", goals, 4, (node) => this.#goal(node)));
  }

  #card(name, shown, inputs, draw) {
    const [card, from] = [$(`#${name}`), [this.store, ...inputs]];
    card.hidden = !shown;
    if (!shown || this.#drawnFrom[name]?.every((one, n) => one === from[n])) return;
    this.#drawnFrom[name] = from;
    fill(card.querySelector(".content"), draw());
  }

  /** The row of a decision. A saved page may lack it. */
  #line(key, note, below) {
    const node = this.store.byKey.get(key);
    if (!node) return null;
    return h(
      "button.line",
      { onclick: () => this.choose(node), title: node.title },
      h(
        "span.text",
        h("span.title", h("span.handle", node.id), " ", prose(node.title)),
        below && h("span.faint", below),
      ),
      caveatBadge(node),
      note && h("span.note", note),
    );
  }

  #goal(node) {
    const about = [day(node.created), counted(node.chain.nodes.length, "node")].filter(Boolean).join(" · ");
    return h(
      "button.line",
      { onclick: () => this.choose(node, { view: "graph" }) },
      h("span.text", h("span.title", prose(node.title)), h("span.faint", about)),
      blend(node.chain.nodes),
    );
  }

  #summary() {
    const { decisions, workspace, partial, leftOut } = this.store;
    const groups = Map.groupBy(decisions, (node) =>
      node.enforcement ? "in force" : node.caveat.replace(/^on .*|, on .*/, "") || "on other branches",
    );
    const parts = [...groups]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([name, { length }]) => `${length.toLocaleString()} ${name}`);
    const counts = counted(decisions.length, "decision") + (parts.length > 1 ? `: ${parts.join(", ")}` : "");
    return [
      h("h2", workspace),
      h(
        "p.faint",
        partial ? "Counting…" : counts,
        leftOut > 0 && `. This copy leaves out ${leftOut.toLocaleString()} more.`,
      ),
    ];
  }

  #enforcement() {
    const groups = Map.groupBy(this.store.decisions, (node) => node.enforcement);
    const counts = Object.keys(ENFORCEMENTS).map((name) => [name, groups.get(name)?.length ?? 0]);
    const figure = ([name, count]) =>
      h(
        "button.figure",
        {
          dataset: { state: name },
          title: ENFORCEMENTS[name],
          onclick: () => filter({ ...NO_FILTERS, q: "", enforcement: name }),
        },
        h("strong", this.store.partial ? "…" : count.toLocaleString()),
        h("span", name),
      );
    const part = ([name, count]) => count > 0 && h("span", { dataset: { state: name }, style: { flexGrow: count } });
    return [
      h("div.figures", counts.map(figure)),
      h("div.meter", counts.map(part)),
      groups.has("open") &&
        h("p.faint", prose("`decide enforce` has your coding agent write checks for the open ones.")),
    ];
  }

  #today(inCheckout, lint) {
    if (!inCheckout)
      return h(
        "p.faint",
        prose(
          "There is no checkout here, so no code was checked. Run `decide ui` in one to see violations and the map of folders.",
        ),
      );
    return arrived(
      lint,
      ({ decisions, files, at, problems, notices }) => {
        const sum = (name) => decisions.reduce((count, verdict) => count + (verdict.counts[name] ?? 0), 0);
        const figure = (name) =>
          h(
            "div.figure",
            { dataset: { state: sum(name) ? name : "none" } },
            h("strong", sum(name).toLocaleString()),
            h("span", name === "violation" && sum(name) !== 1 ? "violations" : name),
          );
        const again =
          source.kind !== "saved" &&
          h("button.link", { onclick: this.checkAgain }, this.reports.running ? "Checking…" : "Check again");
        const warnings = [...problems.map((parts) => parts.filter(Boolean).join(": ")), ...notices];
        return [
          decisions.length
            ? [
                h("div.figures", TOTALS.map(figure)),
                h("p.faint", `${counted(files, "file")} checked on ${moment(at)}. `, again),
              ]
            : h("p.faint", "No decision in force has a check, so no code was checked."),
          some("warnings", warnings, 2, (text) => h("p.warning", prose(text))),
        ];
      },
      "Checking the code…",
    );
  }

  #checks({ decisions }) {
    const rank = ({ counts }) => [counts.violation ?? 0, total(counts)];
    const worstFirst = decisions.toSorted((a, b) => rank(b)[0] - rank(a)[0] || rank(b)[1] - rank(a)[1]);
    return some("checks", worstFirst, 7, (verdict) => {
      const node = this.store.byKey.get(verdict.key);
      if (!node) return null;
      const summary = [
        h("span.title", h("span.handle", node.id), " ", prose(node.title)),
        caveatBadge(node),
        verdictBadges(verdict),
      ];
      return fold(`verdict ${node.key}`, summary, () => [
        h(
          "p.faint.why",
          prose(node.summary),
          " ",
          h("button.link", { onclick: () => this.choose(node) }, "Read the decision"),
        ),
        places(`places ${node.key}`, verdict),
      ]);
    });
  }

  #boundaries({ decisions }) {
    const all = decisions.flatMap(({ key, boundaries }) => boundaries.map((one, n) => ({ key, n, one })));
    all.sort((a, b) => b.one.crossings.length - a.one.crossings.length);
    return some("bounds", all, 4, ({ key, n, one }) =>
      h("div.bound", this.#line(key), boundary(`bound ${key} ${n}`, one)),
    );
  }

  #attention({ waiting, adrift, outdated, lost, stale, unread }) {
    const group = (name, items, draw) =>
      items.length > 0 &&
      h("div", h("h4", name, " ", h("span", items.length.toLocaleString())), some(name, items, 3, draw));
    const groups = [
      group("Waiting for review", waiting.toReversed(), (key) => this.#line(key)),
      group("To keep or drop", adrift, ([key, elsewhere]) => this.#line(key, "", !elsewhere && "Its file is gone")),
      group("Changed since its checks were written", outdated, (key) => this.#line(key)),
      group("Lost anchors", lost, ([key, anchor]) => this.#line(key, "", h("span.file", anchor))),
      group("Waivers that excuse nothing", stale, (one) => h("p.aside", h("span.handle", one.id), " ", placeLink(one))),
      group("Not fully read", unread, ([path, message]) =>
        h("p.aside", fileLink(path, path), h("br"), h("span.faint", prose(message))),
      ),
    ];
    return groups.some(Boolean) ? groups : h("p.faint", "Nothing waits for review, and no anchor is lost.");
  }

  #weakened({ days, changes }) {
    const change = (one) =>
      h(
        "div.change",
        this.#line(one.key, h("span.badge", { dataset: { state: "baselined" } }, one.how)) ??
          h("div.line", h("span.title", h("span.handle", one.id), " ", prose(one.title)), h("span.badge", one.how)),
        h("p.faint", prose(one.message), one.passes > 0 && ` It lets ${counted(one.passes, "violation")} pass.`),
        one.path && h("p", one.line > 1 ? placeLink(one) : fileLink(one.path, one.path)),
      );
    return changes.length
      ? some("weakened", changes, 3, change)
      : h("p.faint", `Nothing was found weakened in the last ${days} days.`);
  }
}

/** A report, or why it isn't there. */
export function arrived(report, draw, meanwhile = "Looking…") {
  if (!report) return h("p.faint.waiting", meanwhile);
  return report.error
    ? h("p.warning", prose(`This could not be worked out. ${report.error.message}`))
    : draw(report.data);
}
