// What the user is looking at. It lives in the address, so that any view can be linked to, and Back and reload work.

import { source } from "./source.js";
import { FILTERS } from "./store.js";

const DEFAULTS = {
  view: "",
  /** The node whose detail is open. */
  node: "",
  /** The node that the views stay on once its detail is closed. */
  at: "",
  folder: "",
  list: "decisions",
  ...Object.fromEntries(FILTERS.map((name) => [name, ""])),
};
const changes = new EventTarget();
let lastRun = "";

export const state = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(DEFAULTS)) state[name] = given.get(name) ?? value;
  state.view ||= state.node ? "graph" : "overview";
  lastRun = "";
  changes.dispatchEvent(new Event("change"));
}

/** Change the state. A `run` of like moves, such as keystrokes, is one step of the browser's history. */
export function go(change, { run = "", replace = false } = {}) {
  const before = JSON.stringify(state);
  Object.assign(state, change);
  if (source.kind !== "editor" && JSON.stringify(state) !== before) {
    const differing = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
    const method = replace || (run && run === lastRun) ? "replaceState" : "pushState";
    history[method](null, "", `#${new URLSearchParams(differing)}`);
    lastRun = run;
  }
  changes.dispatchEvent(new Event("change"));
}

export const closeDetail = () => go({ node: "", at: state.node || state.at });
export const onMove = (listener) => changes.addEventListener("change", listener);

/** Where there is room for one pane, the list is a view of its own, and filtering goes to it. */
export const narrow = matchMedia("(width <= 640px)");
export function filter(change, how) {
  const staysInView = ["chains", "timeline", "graph"].includes(state.view) && !("q" in change);
  if (narrow.matches)
    go({ ...change, node: "", at: state.node || state.at, ...(!staysInView && { view: "list" }) }, how);
  else go(change, how);
}

addEventListener("popstate", readAddress);
readAddress();
