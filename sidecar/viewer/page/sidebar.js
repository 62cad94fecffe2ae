// The search box, the filters and the list of results.

import { filter, go, state } from "./address.js";
import { $, caveatBadge, day, h, mark, press, privateBadge, prose } from "./dom.js";
import { Rows } from "./rows.js";
import { CONFIDENCE, FILTERS, NO_FILTERS } from "./store.js";
import { fromFirstMatch, highlighted } from "./words.js";

const [ROW_HEIGHT, MATCH_HEIGHT] = [76, 110];
const control = (name) => $(`#filters [name=${name}]`);

/** What an empty list says: which filters have emptied it, and the way back. */
export function nothingPasses() {
  const set = FILTERS.filter((name) => state[name]).map((name) =>
    name === "q" ? `“${state.q}”` : `${name} ${state[name]}`,
  );
  return set.length
    ? [`Nothing matches ${set.join(", ")}. `, h("button.link", { onclick: () => go(NO_FILTERS) }, "Show everything")]
    : "";
}

export class Sidebar {
  rows = new Rows($("#results"), ROW_HEIGHT, (node) => this.#row(node));
  #choices = {};
  #found;

  constructor(choose, reports) {
    Object.assign(this, { choose, reports });
    $("#filters").oninput = ({ target }) => {
      $("#results").scrollTop = 0;
      filter({ [target.name]: target.value }, { run: target.name === "q" ? "typing" : "" });
    };
    $("#clear").onclick = () => go(NO_FILTERS);
    for (const button of $("#lists").children) button.onclick = () => go({ list: button.value });
  }

  /** Offer the values that the graph has. One that every node shares would filter nothing. */
  offer(store) {
    const types = store.values("type");
    this.#choices = {
      type: types.length > 1 ? types : [],
      status: store.values("status"),
      enforcement: store.values("enforcement"),
      confidence: store.nodes.some((node) => node.confidence !== null) ? Object.keys(CONFIDENCE) : [],
      branch: store.values("branch"),
      theme: store.values("themes"),
    };
  }

  show(store, passes, found, current) {
    this.#found = found;
    this.#showFilters();
    const all = (found ? [...found.matches.keys()] : store.newest).filter(passes);
    const lists = { decisions: all.filter((node) => node.type === "decision"), all };
    const list = state.list === "all" || (all.length && !lists.decisions.length) ? "all" : "decisions";
    for (const button of $("#lists").children)
      button.lastChild.textContent = store.partial ? "…" : lists[button.value].length.toLocaleString();
    $("#lists").lastElementChild.hidden = store.nodes.length === store.decisions.length && list !== "all";
    press($("#lists"), list);
    $("#results").ariaBusy = String(Boolean(found?.pending));
    $("#search-notice").hidden = !found?.notice;
    $("#search-notice").replaceChildren(...prose(found?.notice ?? ""));
    this.rows.height = found ? MATCH_HEIGHT : ROW_HEIGHT;
    this.rows.show(lists[list], current, found?.pending || store.partial ? "Searching…" : nothingPasses());
  }

  /** A filter that is set is always on show, even if no node has its value any more. */
  #showFilters() {
    for (const [name, offered] of Object.entries(this.#choices)) {
      const select = control(name);
      const known = offered.find(
        (value) => value === state[name] || (name === "theme" && value.toLowerCase() === state.theme.toLowerCase()),
      );
      const values = ["", ...offered, ...(state[name] && !known ? [state[name]] : [])];
      select.hidden = values.length < 2;
      if (String([...select.options].map(({ value }) => value)) !== String(values))
        // it may be open
        select.replaceChildren(...values.map((value) => h("option", { value }, value || select.ariaLabel)));
      select.value = known ?? state[name];
      select.classList.toggle("set", Boolean(state[name]));
    }
    if (control("q").value !== state.q) control("q").value = state.q;
    $("#clear").hidden = !FILTERS.some((name) => state[name]);
  }

  #row(node) {
    const terms = this.#found?.terms ?? [];
    const passage = this.#found && (this.#found.matches.get(node)?.() || node.summary);
    const broken = this.reports.verdictOn(node)?.counts.violation;
    return h(
      "button.result",
      { onclick: () => this.choose(node) },
      h(
        "span.about",
        mark(node.type),
        h("span.handle", node.id),
        caveatBadge(node),
        node.private && privateBadge(),
        broken && h("span.alarm", { title: "Violations" }, broken.toLocaleString()),
        h("time", day(node.created)),
      ),
      h("span.title", highlighted(prose(node.title), terms)),
      passage && h("span.passage", highlighted([fromFirstMatch(passage, terms)], terms)),
    );
  }
}
