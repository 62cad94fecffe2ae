// The slow parts of the overview. They are asked for once the graph is on screen, and each is shown as it arrives.

import { embedded, isPassing, source } from "./source.js";

const OF_A_CHECKOUT = ["lint", "folders", "weakened"];
const SHORTEST_REST = 2000;

export class Reports {
  /** By name: `{data}`, `{error}`, or nothing yet. */
  found = Object.fromEntries(Object.entries(embedded.reports ?? {}).map(([name, data]) => [name, { data }]));
  running = false;
  #due = new Set();
  #restUntil = 0;

  constructor(changed) {
    this.changed = changed;
  }

  /** What they were made from may have changed. */
  outdate(store, { now = false } = {}) {
    if (source.kind === "saved") return;
    this.#due = new Set(["attention", ...(store.hasCheckout ? OF_A_CHECKOUT : [])]);
    if (now) this.#restUntil = 0;
  }

  /** Ask for those that are due. However often the records change, this keeps the host busy a fifth of the time at most. */
  async catchUp() {
    const started = performance.now();
    if (this.running || !this.#due.size || started < this.#restUntil) return;
    this.running = true;
    for (const name of [...this.#due]) {
      this.#due.delete(name);
      this.changed();
      this.found[name] = await source.ask(name).then(
        (data) => ({ data }),
        (error) => {
          if (isPassing(error)) this.#due.add(name);
          return { error };
        },
      );
    }
    const ended = performance.now();
    this.#restUntil = ended + Math.max(SHORTEST_REST, 4 * Math.min(ended - started, 15_000));
    this.running = false;
    this.changed();
  }

  verdictOn(node) {
    const lint = this.found.lint?.data;
    if (lint) lint.byKey ??= new Map(lint.decisions.map((verdict) => [verdict.key, verdict]));
    return lint?.byKey.get(node.key);
  }
}
