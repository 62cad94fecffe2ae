// The keyboard.

import { closeDetail, go } from "./address.js";
import { $ } from "./dom.js";
import { switchShade } from "./shade.js";

export const VIEWS = ["overview", "graph", "chains", "timeline"];

/** `lists` are the views that are lists, by name. */
export function listenToKeys({ sidebar, canvas, lists, choose }) {
  function step(list, by) {
    const next = list.rows.beside(by);
    if (next) choose(next, { run: by ? "stepping" : "" });
  }

  const listKeys = (list) => ({ ArrowDown: () => step(list, 1), ArrowUp: () => step(list, -1) });
  const anywhere = {
    "/": () => $("[name=q]").select(),
    "?": () => $("#keys").showModal(),
    j: () => step(sidebar, 1),
    k: () => step(sidebar, -1),
    d: () => $("#detail").focus(),
    t: switchShade,
    Escape: closeDetail,
    ...Object.fromEntries(VIEWS.map((view, n) => [n + 1, () => go({ view })])),
  };
  const inGraph = {
    ArrowUp: () => canvas.step(0, -1),
    ArrowDown: () => canvas.step(0, 1),
    ArrowLeft: () => canvas.step(-1, 0),
    ArrowRight: () => canvas.step(1, 0),
    "+": () => canvas.zoom("in"),
    "=": () => canvas.zoom("in"),
    "-": () => canvas.zoom("out"),
    f: () => canvas.zoom("fit"),
  };
  const inSearch = { ...listKeys(sidebar), Enter: () => step(sidebar, 0), Escape: () => document.activeElement.blur() };

  /** The arrows act where the focus is: in the list, in the detail (which they scroll), or else in the view. */
  function keysFor(target) {
    if (target.name === "q") return inSearch;
    if (target.closest("input, select, dialog")) return {};
    if (target.closest("#detail")) return anywhere;
    const view = VIEWS.find((name) => !$(`#${name}`).hidden);
    const inView = lists[view] ? listKeys(lists[view]) : view === "graph" && inGraph;
    return { ...anywhere, ...inView, ...(target.closest("#results") && listKeys(sidebar)) };
  }

  document.addEventListener("keydown", (event) => {
    const action =
      !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && keysFor(event.target)[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  });
  $("#shade").onclick = switchShade;
  $("#help").onclick = anywhere["?"];
  $("#keys").onclick = () => $("#keys").close();
}
