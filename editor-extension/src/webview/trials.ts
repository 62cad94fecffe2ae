/** What a check would flag, asked of the sidecar one check at a time. */

import type { Check, Trial } from "../shapes";
import { count, outcome } from "../words";
import { element, fill, host, link, note, withCode } from "./dom";

const SETTLE_MILLISECONDS = 300;
const waiting = new Map<HTMLElement, Check>();
const lastTried = new WeakMap<Element, Check>();
let running: { ticket: number; into: HTMLElement } | undefined;
let tickets = 0;
let timer: number | undefined;

/** Shows the result in an element. A later call for the same element replaces one that has not begun. */
export function tryInto(into: HTMLElement, { derived, ...check }: Check): void {
  waiting.set(into, check);
  lastTried.set(into, check);
  into.ariaBusy = "true";
  if (!into.hasChildNodes()) fill(into, note("quiet", "Counting…"));
  clearTimeout(timer);
  timer = setTimeout(next, SETTLE_MILLISECONDS);
}

/** The code, the branch or the baseline may have changed. */
export function recount(): void {
  for (const into of document.querySelectorAll<HTMLElement>(".trial")) {
    const check = lastTried.get(into);
    if (check) tryInto(into, check);
  }
}

export function say(into: HTMLElement, text: string): void {
  waiting.delete(into);
  lastTried.delete(into);
  if (running?.into === into) running.into = element("div");
  into.ariaBusy = "false";
  fill(into, note("quiet", text));
}

function next(): void {
  for (const [into, check] of running ? [] : waiting) {
    waiting.delete(into);
    if (into.isConnected) {
      running = { ticket: ++tickets, into };
      host.postMessage({ type: "try", ticket: tickets, check });
      return;
    }
  }
}

export function tried(ticket: number, trial?: Trial, error = ""): void {
  if (running?.ticket !== ticket) return;
  const { into } = running;
  running = undefined;
  if (!waiting.has(into)) {
    into.ariaBusy = "false";
    const isOpen = into.querySelector("details")?.open ?? "open" in into.dataset;
    fill(into, trial ? result(trial, isOpen) : note("warning", withCode(error)));
  }
  next();
}

function result(trial: Trial, open: boolean): HTMLElement {
  if (!trial.fires) return note(trial.covers ? "quiet" : "warning", outcome(trial));
  const rows = trial.findings.map(({ path, line, text }) =>
    element("li", {}, link(`${path}:${line}`, { type: "place", path, line }), element("code", { title: text }, text)),
  );
  const rest = trial.fires - rows.length;
  const list = element(
    "ul",
    { className: "places" },
    rows,
    rest > 0 && element("li", {}, `and ${count(rest, "other")}`),
  );
  return element("details", { open }, element("summary", {}, outcome(trial)), list);
}
