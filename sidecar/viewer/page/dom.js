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
  for (const child of children.flat(2)) if (child) element.append(child);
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

/** Markdown that the server has parsed: `[1, tag]` opens an element, `[-1]` closes it, and `[0, tag, text]` is a leaf. */
export function article(steps) {
  const open = [h("div.article")];
  for (const [nesting, tag, text] of steps) {
    if (nesting < 0) open.pop();
    else open.at(-1).append(tag ? h(tag, text) : text);
    if (nesting > 0) open.push(open.at(-1).lastChild);
  }
  return open[0];
}

export const mark = (type) => h("span.mark", { dataset: { type } });
export const inForce = (node) => ["active", "pending", "completed"].includes(node.status);
export const badge = (status) => h("span.badge", { dataset: { status } }, status);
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
