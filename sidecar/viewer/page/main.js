// Puts the parts together: loads the graph, keeps it current, and shows what the address asks for.

import { go, onMove, state } from "./address.js";
import { Canvas } from "./canvas.js";
import { Detail } from "./detail.js";
import { $, h, press, prose } from "./dom.js";
import { Sidebar } from "./sidebar.js";
import { embedded, source } from "./source.js";
import { Store, passing } from "./store.js";
import { Chains, Timeline } from "./timeline.js";

const POLL_MILLISECONDS = 1000;
const LONGEST_PAUSE = 15_000;
const VIEWS = ["graph", "chains", "timeline"];

let store;
let version = "";
/** The graph stays on this node after its detail is closed. */
let lastChosen = "";

function choose(node, { view = state.view, ...how } = {}) {
  go({ node: store.nameOf(node), view }, how);
}

const sidebar = new Sidebar(choose);
const detail = new Detail(choose);
const canvas = new Canvas(choose);
const overviews = { chains: new Chains(choose), timeline: new Timeline(choose) };

function notice(...content) {
  $("#notice").hidden = !content.length;
  $("#notice").replaceChildren(...content);
}

function render() {
  if (!store) return;
  const view = VIEWS.includes(state.view) ? state.view : "graph";
  const chosen = store.find(state.node);
  const passes = passing(state);
  lastChosen = chosen?.key ?? lastChosen;
  press($("#views"), view);
  for (const name of VIEWS) $(`#${name}`).hidden = name !== view || !store.nodes.length;
  document.title = [chosen?.title, store.workspace].filter(Boolean).join(" · ");
  sidebar.show(store, passes, chosen);
  detail.show(store, chosen);

  if (!store.nodes.length) {
    notice(
      h("h2", "No decisions yet"),
      h("p", prose("Record one with `decide add`, or bring yours in with `decide import`.")),
    );
  } else if (state.node && !chosen && view === "graph") {
    notice(
      h("h2", "That node is not in this graph"),
      h("p", `${state.node} may have been deleted, be on another branch, or be a global decision.`),
    );
  } else {
    notice();
    if (view === "graph") canvas.show(chosen ?? store.find(lastChosen) ?? store.opening, passes);
    else overviews[view].show(store, passes, chosen);
  }
}

function connection(name, label, reason = "") {
  Object.assign($("#connection"), { className: name, title: reason });
  if ($("#connection").textContent !== label) $("#connection").textContent = label;
}

function take(graph) {
  const first = !store?.nodes.length;
  store = new Store(graph);
  version = graph.version ?? "";
  $("#workspace").textContent = store.workspace;
  sidebar.offer(store);
  // On a narrow screen the detail covers the graph, so it waits to be asked for.
  const opening =
    first &&
    !state.node &&
    (store.find(embedded.focus) ?? (state.view === "graph" && innerWidth > 1100 && store.opening));
  if (opening) choose(opening, { passing: true });
  else render();
}

function workspaceForm() {
  const input = h("input", { placeholder: "Workspace", ariaLabel: "Workspace", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    location.search = new URLSearchParams({ workspace: input.value });
  };
  return h("form", { onsubmit }, input, h("button.link", "Open"));
}

async function poll() {
  const started = performance.now();
  try {
    if (!store) {
      const opening = await source.ask("opening", { node: state.node || (embedded.focus ?? "") });
      take(opening);
      if (source.kind === "saved") return connection("saved", "Saved copy");
      if (opening.partial) connection("loading", "Loading the rest…");
    }
    const graph = version && document.hidden ? {} : await source.ask("graph", { since: version });
    if (graph.nodes) take(graph);
    connection("live", "Live");
  } catch (error) {
    connection("offline", "Offline", error.message);
    if (!store) notice(h("h2", "The graph can't be loaded"), h("p", error.message));
    if (!store && [400, 404].includes(error.status)) return $("#notice").append(workspaceForm());
  }
  // Each write makes the page fetch the whole outline, so a huge graph is asked for less often.
  const pause = Math.max(POLL_MILLISECONDS, 4 * (performance.now() - started));
  setTimeout(poll, Math.min(pause, LONGEST_PAUSE));
}

function switchShade() {
  const scheme = getComputedStyle(document.body).colorScheme;
  const dark = scheme === "dark" || (scheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  document.body.style.colorScheme = dark ? "light" : "dark";
}

function step(list, by) {
  const next = list.rows.beside(by);
  if (next) choose(next, { passing: true });
}

const listKeys = (list) => ({ ArrowDown: () => step(list, 1), ArrowUp: () => step(list, -1) });
const KEYS = {
  "/": () => $("[name=q]").select(),
  "?": () => $("#keys").showModal(),
  j: () => step(sidebar, 1),
  k: () => step(sidebar, -1),
  t: switchShade,
  Escape: () => go({ node: "" }),
  ...Object.fromEntries(VIEWS.map((view, n) => [n + 1, () => go({ view })])),
};
const GRAPH_KEYS = {
  ArrowUp: () => canvas.step(0, -1),
  ArrowDown: () => canvas.step(0, 1),
  ArrowLeft: () => canvas.step(-1, 0),
  ArrowRight: () => canvas.step(1, 0),
  "+": () => canvas.zoom("in"),
  "=": () => canvas.zoom("in"),
  "-": () => canvas.zoom("out"),
  f: () => canvas.zoom("fit"),
};
const SEARCH_KEYS = {
  ...listKeys(sidebar),
  Enter: () => step(sidebar, 0),
  Escape: () => document.activeElement.blur(),
};

/** The arrows act where the focus is: in the list, in the detail (which they scroll), or else in the view. */
function keysFor(target) {
  if (target.name === "q") return SEARCH_KEYS;
  if (target.closest("input, select, dialog")) return {};
  if (target.closest("#detail")) return KEYS;
  const overview = overviews[VIEWS.find((name) => !$(`#${name}`).hidden)];
  const inView = overview ? listKeys(overview) : GRAPH_KEYS;
  return { ...KEYS, ...inView, ...(target.closest("#results") && listKeys(sidebar)) };
}

document.addEventListener("keydown", (event) => {
  const action =
    store && !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && keysFor(event.target)[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
if (source.kind === "editor")
  addEventListener("message", ({ data }) => data.type === "show" && data.id && go({ node: data.id, view: "graph" }));
$("#views").onclick = ({ target }) => target.value && go({ view: target.value });
$("#shade").onclick = switchShade;
$("#help").onclick = KEYS["?"];
$("#keys").onclick = () => $("#keys").close();
onMove(render);
poll();
