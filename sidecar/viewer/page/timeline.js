// The two overviews of a whole graph: by session, and by chain.

import { $, caveatBadge, counted, day, h, mark, moment, prose, time } from "./dom.js";
import { Rows } from "./rows.js";
import { nothingPasses } from "./sidebar.js";

const FLOW = ["goal", "option", "decision", "action", "outcome", "observation", "revisit"];

export class Timeline {
  rows = new Rows($("#timeline"), 42, (item) => (item.nodes ? sessionHeading(item) : this.#entry(item)));

  constructor(choose) {
    this.choose = choose;
  }

  show(store, passes, chosen) {
    const items = store.sessions.flatMap((session) => {
      const nodes = session.filter(passes);
      return nodes.length ? [{ nodes }, ...nodes] : [];
    });
    const undated = store.newest.filter((node) => !node.created && passes(node));
    this.rows.show(undated.length ? [...items, { nodes: undated }, ...undated] : items, chosen, nothingPasses());
  }

  #entry(node) {
    return h(
      "button.entry",
      { dataset: { type: node.type }, onclick: () => this.choose(node) },
      h("time", time(node.created)),
      h("span.rail", mark(node.type)),
      node.type === "decision" ? h("span.handle", node.id) : h("span.type", node.type),
      h("span.title", prose(node.title)),
      caveatBadge(node),
    );
  }
}

function sessionHeading({ nodes }) {
  const [start, end] = [nodes.at(-1).created, nodes[0].created];
  const span = [...new Set([time(start), day(end) === day(start) ? time(end) : moment(end)])].filter(Boolean);
  const about = [span.join(" – "), counted(nodes.length, "node")].filter(Boolean);
  return h("h2.session", day(start) || "No date", h("span", about.join(" · ")), blend(nodes));
}

export class Chains {
  /** Each chain is listed by its head. */
  rows = new Rows($("#chains"), 68, (head) => this.#row(head));

  constructor(choose) {
    this.choose = choose;
  }

  /** The most recently worked on come first. A node with no edge is left to the list. */
  show(store, passes, chosen) {
    this.passes = passes;
    const linked = store.newest.filter((node) => node.chain.nodes.length > 1);
    const heads = new Set(linked.filter(passes).map((node) => node.chain.head));
    const whenEmpty = linked.length
      ? nothingPasses()
      : prose("No nodes are linked yet. `decide link FROM TO` joins two.");
    this.rows.show([...heads], chosen?.chain.head, whenEmpty);
  }

  #row(head) {
    const { nodes } = head.chain;
    const decisions = nodes.filter((node) => node.type === "decision").length;
    const matching = nodes.filter(this.passes).length;
    const latest = nodes.reduce((stamp, node) => (node.created > stamp ? node.created : stamp), "");
    const size = `${matching < nodes.length ? `${matching.toLocaleString()} of ` : ""}${counted(nodes.length, "node")}`;
    const about = [size, decisions && decisions < nodes.length && counted(decisions, "decision"), day(latest)];
    return h(
      "button.chain",
      { onclick: () => this.choose(head, { view: "graph" }) },
      mark(head.type),
      h("span.text", h("span.title", prose(head.title)), h("span.faint", about.filter(Boolean).join(" · "))),
      blend(nodes),
    );
  }
}

/** A bar that shows how many nodes there are of each type. */
export function blend(nodes) {
  const parts = [...Map.groupBy(nodes, (node) => node.type)].sort(([a], [b]) => FLOW.indexOf(a) - FLOW.indexOf(b));
  return h(
    "span.blend",
    parts.map(([type, { length }]) =>
      h("span", { dataset: { type }, title: counted(length, type), style: { flexGrow: length } }),
    ),
  );
}
