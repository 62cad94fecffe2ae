// Building elements. Strings only ever become text nodes, so no record can add markup.

export const $ = (selector) => document.querySelector(selector);

/** `h("p.faint", {title}, "text", child)`. Empty children are left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { dataset, style, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.dataset, dataset);
    Object.assign(element.style, style);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Text with its `code spans` set as code. */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? h("code", part) : part));

/** Set an element's content. A change elsewhere must not cost the reader a selection or the focus. */
export function fill(element, ...parts) {
  const content = h("div", ...parts);
  if (content.isEqualNode(element.firstChild)) {
    // It looks the same, but what its folds and lists have yet to show may not.
    const [kept, fresh] = [element, content].map((root) => root.querySelectorAll(".fold, .some"));
    return kept.forEach((one, n) => (one.drawnFrom = fresh[n].drawnFrom));
  }
  if (element.contains(document.activeElement)) element.closest("[tabindex]").focus({ preventScroll: true });
  element.replaceChildren(content);
}

/** By name, how far the reader has opened each fold and list, so that it stays so when it is drawn again. */
const unfolded = new Map();

/** A summary that opens on what `draw` gives. */
export function fold(name, summary, draw) {
  const [open, body] = [Boolean(unfolded.get(name)), h("div.unfolded")];
  const details = h("details.fold", { open, drawnFrom: draw }, h("summary", summary), body);
  const update = () => body.replaceChildren(details.open ? h("div", details.drawnFrom()) : "");
  details.firstChild.onclick = (event) => {
    event.preventDefault();
    unfolded.set(name, (details.open = !details.open));
    update();
  };
  update();
  return details;
}

/** The first few of some items, and a button for more. */
export function some(name, items, few, draw) {
  const list = h("div.some", { drawnFrom: { items, draw } });
  let shown = 0;
  const more = h("button.link.more", {
    onclick() {
      unfolded.set(name, 4 * shown);
      extend(4 * shown);
    },
  });
  function extend(count) {
    const { items, draw } = list.drawnFrom;
    more.before(...items.slice(shown, count).map(draw).filter(Boolean));
    shown = Math.min(count, items.length);
    more.textContent = `${(items.length - shown).toLocaleString()} more`;
    more.hidden = shown === items.length;
  }
  list.append(more);
  extend(unfolded.get(name) ?? (items.length === few + 1 ? items.length : few));
  return list;
}

export const mark = (type) => h("span.mark", { dataset: { type } });
export const inForce = (node) => ["active", "pending", "completed"].includes(node.status);
export const badge = (status) => h("span.badge", { dataset: { status } }, status);
/** Why a node doesn't bind here, if it doesn't: its status, or the branch that it belongs to. */
export const caveatBadge = ({ caveat, status }) =>
  caveat &&
  h("span.badge.caveat", { title: caveat, dataset: { status: inForce({ status }) ? "elsewhere" : status } }, caveat);
export const privateBadge = () => h("span.badge", { title: "It stays on this machine" }, "private");
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
/** A bare date, such as an ADR's, is stored as midnight UTC. It has no time, and is the same day everywhere. */
const isBare = (stamp) => stamp.endsWith("T00:00:00.000000Z");
const formatted = (format, stamp) => (Number.isNaN(Date.parse(stamp)) ? "" : format.format(new Date(stamp)));
export const day = (stamp) => formatted(DAY, isBare(stamp) ? stamp.slice(0, -1) : stamp);
export const time = (stamp) => (isBare(stamp) ? "" : formatted(TIME, stamp));
export const moment = (stamp) => [day(stamp), time(stamp)].filter(Boolean).join(", ");

/** Mark the button of a group that has this value. */
export function press(group, value) {
  for (const button of group.children) button.ariaPressed = String(button.value === value);
}
