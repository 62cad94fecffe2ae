/** Building the page. Text goes in as text nodes, so nothing that a decision says can become markup. */

import type { FromPage, Sent } from "../messages";
import type { Target } from "../shapes";

declare function acquireVsCodeApi(): { postMessage(message: Sent): void; setState(state: unknown): void };

const editor = acquireVsCodeApi();
let target: Target | undefined;

export const host = {
  postMessage: (message: FromPage) => editor.postMessage({ target, ...message }),
  setState(shown: Target): void {
    target = shown;
    editor.setState(shown);
  },
};

export type Child = Node | string | false | undefined | Child[];

function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodes(child) : child || []));
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...nodes(children));
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  fill(made, children);
  return Object.assign(made, properties);
}

export function button(text: string, onclick: () => void, className = "link"): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, text);
}

export function link(text: string, message: FromPage): HTMLButtonElement {
  return button(text, () => host.postMessage(message));
}

export function note(className: "warning" | "quiet", ...children: Child[]): HTMLElement {
  return element("p", { className }, children);
}

/** As in a hover, only `code` keeps its meaning. */
export function withCode(text: string): Child[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}
