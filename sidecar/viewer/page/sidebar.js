// The search box, the filters and the list of results.

import { go, state } from "./address.js";
import { $, badge, day, h, inForce, mark, press, prose } from "./dom.js";
import { Rows } from "./rows.js";
import { CONFIDENCE, FILTERS } from "./store.js";

const control = (name) => $(`#filters [name=${name}]`);

export class Sidebar {
  rows = new Rows($("#results"), 76, (node) => this.#row(node));

  constructor(choose) {
    this.choose = choose;
    $("#filters").oninput = ({ target }) => {
      $("#results").scrollTop = 0;
      go({ [target.name]: target.value }, { passing: target.name === "q" });
    };
    $("#clear").onclick = () => go(Object.fromEntries(FILTERS.map((name) => [name, ""])));
    for (const button of $("#lists").children) button.onclick = () => go({ list: button.value });
  }

  /** Offer the values that the graph has. */
  offer(store) {
    const choices = {
      type: store.values("type"),
      status: store.values("status"),
      confidence: store.values("confidence").length ? Object.keys(CONFIDENCE) : [],
      branch: store.values("branch"),
      theme: store.values("themes"),
    };
    for (const [name, values] of Object.entries(choices)) {
      const select = control(name);
      select.hidden = !values.length;
      if (String([...select.options].map(({ value }) => value)) === String(["", ...values])) continue; // it may be open
      select.replaceChildren(h("option", { value: "" }, select.ariaLabel));
      for (const value of values) select.append(h("option", { value }, value));
    }
  }

  show(store, passes, chosen) {
    for (const name of FILTERS) {
      if (control(name).value !== state[name]) control(name).value = state[name];
      control(name).classList.toggle("set", Boolean(state[name]));
    }
    $("#clear").hidden = !FILTERS.some((name) => state[name]);

    const all = store.newest.filter(passes);
    const lists = { decisions: all.filter((node) => node.type === "decision"), all };
    const list = state.list === "all" || (all.length && !lists.decisions.length) ? "all" : "decisions";
    for (const button of $("#lists").children)
      button.lastChild.textContent = lists[button.value].length.toLocaleString();
    press($("#lists"), list);
    this.rows.show(lists[list], chosen, store.nodes.length ? "Nothing matches." : "");
  }

  #row(node) {
    return h(
      "button.result",
      { onclick: () => this.choose(node) },
      h(
        "span.about",
        mark(node.type),
        h("span.handle", node.id),
        !inForce(node) && badge(node.status),
        h("time", day(node.created)),
      ),
      h("span.title", prose(node.title)),
    );
  }
}
