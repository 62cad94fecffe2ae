// The panel that tells all that is known of one node.

import { go } from "./address.js";
import { $, article, badge, counted, h, inForce, mark, moment, prose } from "./dom.js";
import { source } from "./source.js";
import { edgesAt, otherEnd } from "./store.js";

const MOST_LINKS = 50;

export class Detail {
  #node;

  constructor(choose) {
    this.choose = choose;
  }

  async show(store, node) {
    const panel = $("#detail");
    if (node === this.#node) return;
    const moved = node?.key !== this.#node?.key;
    this.#node = node;
    panel.hidden = !node;
    if (!node) return;
    panel.classList.toggle("long", node.adr);
    if (moved) fill(panel, heading(store, node));
    const body = await source.ask("node", { id: node.key }).then(
      (detail) => this.#body(node, detail),
      (error) => h("p.empty", error.message),
    );
    if (node === this.#node) fill(panel, heading(store, node), body);
  }

  #body(node, detail) {
    const links = Map.groupBy(edgesAt(node), (edge) => relation(edge, node));
    const linked = (name) => links.has(name) && this.#links(node, links.get(name));
    const drawn = new Set(links.get("Rejected")?.map((edge) => otherEnd(edge, node).title));
    const undrawn = [...(detail.alternatives ?? []), ...(detail.constraintViolations ?? [])]
      .map((option) => (typeof option === "string" ? { alternative: option } : option))
      .filter((option) => !drawn.has(option.alternative));
    const sections = {
      "Replaced by": linked("Replaced by"),
      "Would be replaced by": linked("Would be replaced by"),
      Why: paragraph(detail.rationale),
      Constraints: bullets(detail.constraints, prose),
      "Applies when": paragraph(detail.appliesWhen),
      Symptom: paragraph(detail.symptom),
      Goal: paragraph(detail.context),
      Request: paragraph(detail.prompt),
      Rejected: [linked("Rejected"), bullets(undrawn, alternative)],
      Replaces: linked("Replaces"),
      "Would replace": linked("Would replace"),
      Consequences: paragraph(detail.consequences),
      Checks: bullets(detail.checks, checkLine, "plain"),
      Files: bullets(detail.files, fileLine, "plain"),
      "Files, through its actions": bullets(detail.inherited, fileLine, "plain"),
      Documents: bullets(detail.documents, documentLine, "plain"),
      Description: paragraph(detail.description),
      "Comes from": linked("Comes from"),
      "Leads to": linked("Leads to"),
      "Partly replaces": linked("Partly replaces"),
      "Partly replaced by": linked("Partly replaced by"),
      "Refers to": linked("Refers to"),
      "Referred to by": linked("Referred to by"),
      "Recorded in": detail.source_file && fileLine(detail.source_file),
      "Full text": detail.article && article(detail.article),
      Record: facts(node, detail),
      History: bullets(detail.history, historyLine, "history"),
    };
    const filled = Object.entries(sections).filter(([, content]) => [content].flat().some(Boolean));
    return h(
      "div",
      filled.map(([name, content]) => h("section", h("h3", name), content)),
    );
  }

  #links(node, edges) {
    const rows = edges.slice(0, MOST_LINKS).map((edge) => {
      const other = otherEnd(edge, node);
      const stated = !["leads_to", "supersedes", "partly_supersedes", "refers_to"].includes(edge.type) && relation(edge, node) !== "Rejected";
      const why = [stated && edge.type.replaceAll("_", " "), edge.rationale].filter(Boolean).join(": ");
      return h(
        "button.neighbour",
        { onclick: () => this.choose(other) },
        mark(other.type),
        h(
          "span.text",
          h("span", prose(other.title), " ", other.type === "decision" && !inForce(other) && badge(other.status)),
          why && h("span.faint", prose(why)),
        ),
      );
    });
    return h(
      "div",
      rows,
      edges.length > MOST_LINKS && h("p.faint", `and ${(edges.length - MOST_LINKS).toLocaleString()} more`),
    );
  }
}

/** A write elsewhere in the graph changes nothing here, and must not cost the reader a selection or the focus. */
function fill(panel, ...parts) {
  const content = h("div", parts);
  if (content.isEqualNode(panel.firstChild)) return;
  if (panel.contains(document.activeElement)) panel.focus();
  panel.replaceChildren(content);
}

function relation(edge, node) {
  if (edge.type === "supersedes") {
    const happened = inForce(edge.from) || edge.to.status === "superseded";
    if (edge.from === node) return happened ? "Replaces" : "Would replace";
    return happened ? "Replaced by" : "Would be replaced by";
  }
  if (edge.type === "partly_supersedes") return edge.from === node ? "Partly replaces" : "Partly replaced by";
  if (edge.type === "refers_to") return edge.from === node ? "Refers to" : "Referred to by";
  if (edge.type === "rejected" && otherEnd(edge, node).type === "option") return "Rejected";
  return edge.from === node ? "Leads to" : "Comes from";
}

function heading(store, node) {
  const theme = (name) =>
    h(
      "button.badge",
      { onclick: () => go({ theme: name }) },
      h("span.mark", { style: { backgroundColor: store.colors.get(name.toLowerCase()) ?? "" } }),
      name,
    );
  return h(
    "header",
    { dataset: { type: node.type } },
    h(
      "div.about",
      mark(node.type),
      h("span.type", node.type),
      h("span.handle", node.id),
      h("button.quiet", { ariaLabel: "Close the detail", onclick: () => go({ node: "" }) }, "×"),
    ),
    h("h2", prose(node.title)),
    h(
      "div.badges",
      badge(node.status),
      node.confidence !== null && h("span.badge", `${node.confidence}% confident`),
      node.scope && h("span.badge", node.scope),
      node.themes.map(theme),
    ),
  );
}

const paragraph = (text) => text && h("p.written", prose(String(text)));

function bullets(items, draw, style = "bullets") {
  return items?.length
    ? h(
        `ul.${style}`,
        items.map((item) => h("li", draw(item))),
      )
    : null;
}

function alternative(option) {
  const why = [option.constraint, option.reason].filter(Boolean).join(": ");
  return [prose(option.alternative), why && h("div.faint", prose(why))];
}

function checkLine(check) {
  return [
    h("span.badge", check.kind),
    " ",
    check.match && h("code", check.match),
    " ",
    h("span.faint", check.derived ? "derived" : (check.severity ?? "warning")),
  ];
}

function fileLine({ name, path }) {
  return path && source.openFile
    ? h("button.link.file", { onclick: () => source.openFile(path) }, name)
    : h("span.file", name);
}

function documentLine({ name, size, description, available, content_hash }) {
  const link =
    available && source.documentUrl && h("a.link", { href: source.documentUrl(content_hash), download: name }, name);
  const about = available ? `${Math.ceil(size / 1024).toLocaleString()} KB` : "content missing";
  return [link || name, " ", h("span.faint", about), description && h("div.faint", description)];
}

function facts(node, detail) {
  const rows = {
    Number: node.number,
    Kind: detail.kind,
    Recorded: moment(node.created),
    By: [detail.author, detail.source].filter(Boolean).join(" · "),
    Branch: node.branch,
    Commit: detail.commit?.slice(0, 10),
    Chain: node.edges.length && counted(node.chain.nodes.length, "node"),
  };
  return h(
    "dl",
    Object.entries(rows).map(([name, value]) => value && [h("dt", name), h("dd", String(value))]),
  );
}

function historyLine({ action, at, agent, user, source: via, changes = {} }) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const change = ([name, { before, after }]) =>
    h("div.change", `${name}: `, h("del", shown(before)), " ", h("ins", shown(after)));
  const who = [agent || user, `via ${via}`].filter(Boolean).join(" ");
  return [h("strong", action), " ", h("span.faint", `${moment(at)} · ${who}`), Object.entries(changes).map(change)];
}
