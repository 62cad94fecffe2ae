// The graph in memory, and the filters over it.

export const CONFIDENCE = { "90–100": [90, 100], "70–89": [70, 89], "50–69": [50, 69], "0–49": [0, 49] };
export const FILTERS = ["q", "type", "status", "confidence", "branch", "theme"];

const newestFirst = (a, b) => (a.created < b.created ? 1 : a.created > b.created ? -1 : 0);

export class Store {
  constructor({ workspace, columns, nodes, edges, chains, sessions, colors }) {
    Object.assign(this, { workspace, colors: new Map(Object.entries(colors)) });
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
    const group = ([head, members]) => ({ head: this.nodes[head], nodes: members.map((row) => this.nodes[row]) });
    this.sessions = sessions.map(group).reverse();
    for (const chain of chains.map(group)) for (const node of chain.nodes) node.chain = chain;
    for (const node of this.nodes) node.chain ??= { head: node, nodes: [node] };
    this.newest = this.nodes.toReversed().sort(newestFirst);
  }

  /** The node with a change_id, a handle or a local number. */
  find(name) {
    const number = Number(name);
    return name ? this.nodes.find((node) => node.key === name || node.id === name || node.number === number) : undefined;
  }

  /** How a link names a node: by its handle, unless another has the same one. */
  nameOf(node) {
    return this.nodes.some((other) => other.id === node.id && other.key !== node.key) ? node.key : node.id;
  }

  /** A decision with some story around it makes the best first view. */
  get opening() {
    const decisions = this.newest.filter((node) => node.type === "decision" && node.status !== "deprecated");
    return decisions.find((node) => node.edges.length) ?? decisions[0] ?? this.newest[0];
  }

  /** The values that a field takes. */
  values(field) {
    return [...new Set(this.nodes.flatMap((node) => node[field]))].filter(Boolean).sort();
  }
}

/** A test of whether a node passes the filters. Deprecated ones are hidden until asked for. */
export function passing({ q, type, status, confidence, branch, theme }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const [low, high] = Object.hasOwn(CONFIDENCE, confidence) ? CONFIDENCE[confidence] : [];
  const text = (node) =>
    (node.text ??= `${node.id} #${node.number ?? ""} ${node.title} ${node.summary} ${node.scope} ${node.themes}`.toLowerCase());
  return (node) =>
    (status ? node.status === status : node.status !== "deprecated") &&
    (!type || node.type === type) &&
    (!branch || node.branch === branch) &&
    (!theme || node.themes.includes(theme)) &&
    (!high || (node.confidence !== null && node.confidence >= low && node.confidence <= high)) &&
    words.every((word) => text(node).includes(word));
}

export const otherEnd = (edge, node) => (edge.from === node ? edge.to : edge.from);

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
