// An ADR's text, from the elements that the host has parsed it into. Each is `[tag, attributes, children]`.

import { h } from "./dom.js";
import { source } from "./source.js";

/** As code hosts name a heading. */
const slug = (text) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

export const outsideLink = (href, ...content) =>
  h("a.link", { href, target: "_blank", rel: "noopener noreferrer", title: href }, ...content);

/** `toDecision(key, fragment, content)` gives the link to another decision, if that is in the graph. */
export function article(root, toDecision) {
  function build(part, inLink) {
    if (typeof part === "string") return part;
    const [tag, attributes, children] = part;
    if (tag === "img") return image(attributes, inLink);
    const content = children.map((child) => build(child, inLink || tag === "a"));
    if (tag !== "a") return h(tag, attributes, content);
    const element = link(attributes, content);
    if (attributes.anchor) element.dataset.anchor = attributes.anchor;
    return element;
  }

  function link({ node, fragment, file, missing, href }, content) {
    const decision = node && toDecision(node, fragment, content);
    if (decision) return decision;
    if (file && source.openFile)
      return h("button.link", { title: file, onclick: () => source.openFile(file) }, content);
    if (href) return outsideLink(href, content);
    return file || missing ? h("span.unlinked", { title: file ?? missing }, content) : h("span", content);
  }

  function image({ src, alt, ...elsewhere }, inLink) {
    if (src) return h("img", { src, alt });
    const words = h("span.unfetched", `Image: ${alt || "not shown"}`);
    return inLink ? words : link(elsewhere, [words]);
  }

  return h("div.article", build(root, false));
}

/** The heading or the anchor that a link's fragment names. */
export function placeNamed(within, fragment) {
  const places = within.querySelectorAll(".article :is(h3, h4, h5, [data-anchor])");
  const named = (name) => [...places].find((place) => slug(place.dataset.anchor ?? place.textContent) === slug(name));
  return named(fragment) ?? named(fragment.replace(/-\d+$/, "")); // a heading that a file repeats is numbered
}
