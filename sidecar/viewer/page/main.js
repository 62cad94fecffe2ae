// Puts the parts together: loads the graph, keeps it current, and shows what the address asks for.

import { go, narrow, onMove, state } from "./address.js";
import { Canvas } from "./canvas.js";
import {
  chosenWorkspace,
  connection,
  disconnected,
  offerWorkspaces,
  watched,
  workspaceAddress,
  workspaceList,
} from "./connection.js";
import { Detail, notInGraph } from "./detail.js";
import { $, h, press, prose } from "./dom.js";
import { VIEWS, listenToKeys } from "./keys.js";
import { Overview } from "./overview.js";
import { Reports } from "./reports.js";
import { Search } from "./search.js";
import { Sidebar } from "./sidebar.js";
import { embedded, source } from "./source.js";
import { Store, passing } from "./store.js";
import { Chains, Timeline } from "./timeline.js";

const POLL_MILLISECONDS = 1000;
const LONGEST_PAUSE = 15_000;

let store;
let version = "";
let workspaces;

function choose(node, { view = state.view, ...how } = {}) {
  // A row may have been drawn before its node was given another id.
  go({ node: store.nameOf(store.byKey.get(node.key) ?? node), at: "", view }, how);
}

/** An editor has its own page for the decision, and in a tab the detail would cover the graph. */
const centreOn = (name) => go({ view: "graph", node: "", at: name });

/** Lint is run only for someone who is looking at its results, and never ahead of the graph. */
function askForReports() {
  const isWanted = document.body.dataset.view === "overview" || store?.find(state.node)?.enforcement === "checked";
  if (isWanted && version) reports.catchUp();
}

function checkAgain() {
  reports.outdate(store, { now: true });
  reports.catchUp();
}

const reports = new Reports(render);
const search = new Search(render);
const sidebar = new Sidebar(choose, reports);
const detail = new Detail(choose, reports);
const canvas = new Canvas(choose);
const overview = new Overview(choose, reports, checkAgain);
const lists = { chains: new Chains(choose), timeline: new Timeline(choose) };

function notice(...content) {
  $("#notice").hidden = !content.length;
  $("#notice").replaceChildren(...content);
}

function render() {
  if (!store) return;
  const view = [...VIEWS, narrow.matches && "list"].includes(state.view) ? state.view : "overview";
  const chosen = store.find(state.node);
  const current = chosen ?? store.find(state.at);
  const found = search.find(store, state);
  const passes = passing(state, found);
  const isMissing = state.node && !chosen && !store.partial;
  document.body.dataset.view = view;
  press($("#views"), view);
  for (const name of VIEWS) $(`#${name}`).hidden = name !== view || !store.nodes.length;
  document.title = [chosen?.title, store.workspace].filter(Boolean).join(" · ");
  detail.show(store, chosen, isMissing && view !== "graph" && state.node);
  sidebar.show(store, passes, found, current);

  if (!store.nodes.length) {
    notice(
      h("h2", "No decisions yet"),
      h("p", prose("Record one with `decide add`, or bring yours in with `decide import`.")),
    );
  } else if (isMissing && view === "graph") {
    notice(...notInGraph(state.node));
  } else {
    notice();
    if (view === "overview") overview.show(store);
    else if (view === "graph") canvas.show(current ?? canvas.centreIn(store) ?? store.opening, passes);
    else lists[view]?.show(store, passes, current);
  }
}

function take(graph) {
  const focus = !store && !state.node && embedded.focus;
  store = new Store(graph);
  version = graph.version ?? "";
  document.body.classList.add("loaded");
  $("#workspace").textContent = store.workspace;
  sidebar.offer(store);
  reports.outdate(store);
  if (!store.find(focus)) render();
  else if (source.kind === "editor") centreOn(focus);
  else choose(store.find(focus), { view: "graph", replace: true });
}

/** On a team server. False if the user has yet to choose a workspace. */
async function enterWorkspace() {
  ({ workspaces } = await watched(source.ask("workspaces")));
  offerWorkspaces(workspaces);
  if (chosenWorkspace) return true;
  if (workspaces.length === 1) location.replace(workspaceAddress(workspaces[0]) + location.hash);
  else notice(h("h2", "Choose a workspace"), workspaceList(workspaces));
  connection("", "");
  return false;
}

async function refresh() {
  if (!store) {
    take(await watched(source.ask("opening", { node: state.node || state.at || (embedded.focus ?? "") })));
    if (store.partial) connection("loading", "Loading the rest…");
  }
  const graph = await watched(source.ask("graph", { since: version }));
  if (graph.nodes) take(graph);
  connection("live", "Live");
  detail.recover();
  search.recover();
  askForReports();
}

async function poll() {
  const started = performance.now();
  try {
    if (embedded.team && !workspaces && !(await enterWorkspace())) return;
    if (!(version && document.hidden)) await refresh();
  } catch (error) {
    if (!store && workspaces && [400, 403, 404].includes(error.status)) {
      connection("", "");
      return notice(h("h2", `This token can read no workspace named ${chosenWorkspace}`), workspaceList(workspaces));
    }
    disconnected(error);
    if (!store) notice(h("h2", "The decisions can't be loaded"));
    if (error.status === 401) return; // each try would make the browser ask for a password
  }
  // Each write makes the page fetch the whole outline, so a huge graph is asked for less often.
  const pause = $("#connection").className === "live" ? 4 * (performance.now() - started) : 0;
  setTimeout(poll, Math.min(Math.max(POLL_MILLISECONDS, pause), LONGEST_PAUSE));
}

if (source.kind === "editor")
  addEventListener("message", ({ data }) => data.type === "show" && data.id && centreOn(data.id));
// An edit of code changes no record, so the page hears nothing of it. Whoever comes back may have made one.
addEventListener("focus", () => store && reports.outdate(store));
$("#views").onclick = ({ target }) =>
  target.value && go({ view: target.value, ...(narrow.matches && { node: "", at: state.node || state.at }) });
narrow.onchange = render;
listenToKeys({ sidebar, canvas, lists, choose });
onMove(render);
onMove(askForReports);
if (source.kind === "saved") {
  take(embedded.graph);
  connection("saved", "Saved copy");
} else poll();
