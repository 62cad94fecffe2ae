// The graph in memory, and the filters over it.

export const CONFIDENCE = { "90–100": [90, 100], "70–89": [70, 89], "50–69": [50, 69], "0–49": [0, 49] };
export const FILTERS = ["q", "type", "status", "enforcement", "confidence", "branch", "theme"];
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

const BY_NUMBER = new Intl.Collator("en", { numeric: true });
const newestFirst = (a, b) => (a.placed === b.placed ? b.rank - a.rank : a.placed < b.placed ? 1 : -1);

/** ADRs often share a day, or have none until they are committed. Their numbers then tell their order. */
function placeInTime(nodes) {
  for (const node of nodes) Object.assign(node, { placed: node.created, rank: 0 });
  const adrs = nodes.filter((node) => node.adr).sort((a, b) => BY_NUMBER.compare(a.id, b.id));
  let latest = "";
  adrs.forEach((node, n) => {
    if (node.created > latest) latest = node.created;
    Object.assign(node, { placed: node.created || latest, rank: n + 1 });
  });
}

export class Store {
  constructor({
    workspace,
    hasCheckout,
    partial,
    leftOut,
    stopWords,
    columns,
    nodes,
    edges,
    chains,
    sessions,
    colors,
  }) {
    Object.assign(this, {
      workspace,
      hasCheckout,
      partial,
      leftOut,
      stopWords,
      colors: new Map(Object.entries(colors)),
    });
    this.nodes = nodes.map((row) => {
      const node = { edges: [] };
      columns.forEach((name, n) => (node[name] = row[n]));
      return node;
    });
    for (const [from, to, type, rationale] of edges) {
      const edge = { from: this.nodes[from], to: this.nodes[to], type, rationale };
      edge.from.edges.push(edge);
      if (from !== to) edge.to.edges.push(edge);
    }
    placeInTime(this.nodes);
    const group = ([head, members]) => ({ head: this.nodes[head], nodes: members.map((row) => this.nodes[row]) });
    this.sessions = sessions.map(([, members]) =>
      members
        .map((row) => this.nodes[row])
        .reverse()
        .sort(newestFirst),
    );
    this.sessions.reverse();
    for (const chain of chains.map(group)) for (const node of chain.nodes) node.chain = chain;
    for (const node of this.nodes) node.chain ??= { head: node, nodes: [node] };
    this.newest = this.nodes.toReversed().sort(newestFirst);
    this.decisions = this.newest.filter((node) => node.type === "decision");
    this.byKey = new Map(this.nodes.map((node) => [node.key, node]));
  }

  /** The node with a change_id, a handle or a local number. */
  find(name) {
    const number = Number(name);
    return name
      ? this.nodes.find((node) => node.key === name || node.id === name || node.number === number)
      : undefined;
  }

  /** How a link names a node: by its handle, unless another has the same one. */
  nameOf(node) {
    return this.nodes.some((other) => other.id === node.id && other.key !== node.key) ? node.key : node.id;
  }

  /** A decision with some story around it makes the best first view. */
  get opening() {
    const decisions = this.decisions.filter((node) => !node.caveat);
    return decisions.find((node) => node.edges.length) ?? decisions[0] ?? this.newest[0];
  }

  /** The values that a field takes. */
  values(field) {
    return [...new Set(this.nodes.flatMap((node) => node[field]))].filter(Boolean).sort();
  }
}

/** A test of whether a node passes the filters, given what the search has found. */
export function passing({ type, status, enforcement, confidence, branch, theme }, found) {
  const [low, high] = Object.hasOwn(CONFIDENCE, confidence) ? CONFIDENCE[confidence] : [];
  return (node) =>
    (!found || found.matches.has(node)) &&
    (!status || node.status === status) &&
    (!type || node.type === type) &&
    (!enforcement || node.enforcement === enforcement) &&
    (!branch || node.branch === branch) &&
    (!theme || node.themes.some((name) => name.toLowerCase() === theme.toLowerCase())) &&
    (!confidence || (node.confidence !== null && node.confidence >= low && node.confidence <= high));
}

export const otherEnd = (edge, node) => (edge.from === node ? edge.to : edge.from);

/** Agents often leave an option's edge at its default type, and give the verdict in words. */
const hasWon = (node) =>
  node.type === "option" &&
  node.edges.some((edge) => edge.type === "chosen" || (edge.to === node && /^chosen\b/i.test(edge.rationale)));

/** What became of an option. Many graphs mark only the winner, so one that stands beside a winner has lost. */
export function outcomeOf(node) {
  if (node.type !== "option") return "";
  if (node.status === "rejected") return "rejected";
  if (hasWon(node)) return "chosen";
  if (node.edges.some((edge) => edge.type === "rejected")) return "rejected";
  if (node.edges.some(({ from, to }) => from === node && ["action", "outcome"].includes(to.type))) return "";
  const isBesideWinner = (edge) => {
    const [own, other] = edge.to === node ? ["to", "from"] : ["from", "to"];
    return edge[other].type === "decision" && edge[other].edges.some((sibling) => hasWon(sibling[own]));
  };
  return node.edges.some(isBesideWinner) ? "not chosen" : "";
}

/** The edges at a node, less any plain one that runs beside a verdict. */
export function edgesAt(node) {
  const explained = new Set(
    node.edges.filter((edge) => ["chosen", "rejected"].includes(edge.type)).map((edge) => otherEnd(edge, node)),
  );
  return node.edges.filter((edge) => edge.type !== "leads_to" || !explained.has(otherEnd(edge, node)));
}

/** Up to `limit` nodes of a chain, nearest to one first. */
export function nearest(start, limit) {
  const found = new Set([start]);
  for (const node of found) {
    for (const edge of node.edges) {
      if (found.size >= limit) return found;
      found.add(otherEnd(edge, node));
    }
  }
  return found;
}
