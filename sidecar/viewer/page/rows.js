// A scrolling list of equally tall rows that keeps only the visible ones in the page.

import { h } from "./dom.js";

const SPARE_ROWS = 5;

export class Rows {
  #items = [];
  #current;
  /** The rows that are in the page, by index. */
  #shown = new Map();

  /** `draw` makes the row of an item. Each item that can be chosen has a `key`; a heading has none. */
  constructor(element, height, draw) {
    Object.assign(this, { element, height, draw, body: h("div.body") });
    element.tabIndex = 0; // one stop for Tab, however many rows there are
    element.append(this.body);
    element.addEventListener("scroll", () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(element);
  }

  show(items, current, whenEmpty) {
    const focused = this.element.contains(document.activeElement);
    const moved = current?.key !== this.#current?.key;
    const index = items.indexOf(current);
    this.#items = items;
    this.#current = current;
    this.#shown.clear();
    this.body.replaceChildren(...(items.length ? [] : [h("div.empty", whenEmpty)]));
    this.body.style.height = `${items.length * this.height}px`;
    if (moved && index >= 0) this.#reveal(index);
    this.#paint();
    if (focused) (this.#shown.get(index) ?? this.element).focus({ preventScroll: true });
  }

  /** The item that is `by` places from the current one, or the first if none is current. */
  beside(by) {
    const choices = this.#items.filter((item) => item.key);
    return choices[Math.max(choices.indexOf(this.#current) + by, 0)];
  }

  #reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * this.height;
    if (top < scrollTop || top + this.height > scrollTop + clientHeight) {
      this.element.scrollTop = top - (clientHeight - this.height) / 2;
    }
  }

  #paint() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / this.height) - SPARE_ROWS, 0);
    const end = Math.min(first + Math.ceil(clientHeight / this.height) + 2 * SPARE_ROWS, this.#items.length);
    for (const [index, row] of this.#shown) {
      if (index < first || index >= end) {
        row.remove();
        this.#shown.delete(index);
      }
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.#shown.has(index)) continue;
      const item = this.#items[index];
      const row = Object.assign(this.draw(item), { tabIndex: -1, ariaCurrent: String(item === this.#current) });
      Object.assign(row.style, { top: `${index * this.height}px`, height: `${this.height}px` });
      this.body.insertBefore(row, this.#shown.get(index + 1) ?? null);
      this.#shown.set(index, row);
    }
  }
}
