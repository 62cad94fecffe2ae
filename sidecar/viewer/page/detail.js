// The panel that tells all that is known of one node.

import { closeDetail, filter, go, narrow, state } from "./address.js";
import { article, outsideLink, placeNamed } from "./article.js";
import { boundary } from "./boundaries.js";
import { $, badge, caveatBadge, counted, fill, fold, h, inForce, mark, moment, privateBadge, prose, some } from "./dom.js";
import { fileLink, places, total, verdictBadges } from "./findings.js";
import { ENFORCEMENTS, arrived } from "./overview.js";
import { isPassing, source } from "./source.js";
import { edgesAt, otherEnd, outcomeOf } from "./store.js";

export class Detail {
  #node;
  #store;
  /** What the host said of the node: `{detail}` or `{error}`. */
  #answer;
  #lint;
  /** The heading that the link which was just followed names. */
  #fragment = "";
  #cameFrom;

  constructor(choose, reports) {
    Object.assign(this, { choose, reports });
    $("#detail").addEventListener("focusin", ({ relatedTarget }) => {
      if (relatedTarget && !$("#detail").contains(relatedTarget)) this.#cameFrom = relatedTarget;
    });
  }

  /** `missing` is what the address names, if the graph has no such node. */
  show(store, node, missing) {
    const [before, panel] = [this.#node, $("#detail")];
    this.#store = store;
    this.#node = node;
    this.#reveal(Boolean(node || missing));
    if (missing) fill(panel, absence(missing));
    if (!node) return;
    panel.classList.toggle("long", node.adr);
    if (node.key !== before?.key) {
      this.#answer = null;
      this.#draw();
      panel.scrollTop = 0;
    }
    if (node !== before) this.#load();
    else if (this.reports.found.lint !== this.#lint && node.enforcement === "checked") this.#draw();
  }

  /** Closing it from within takes the focus back to where it came from. */
  #reveal(shown) {
    const hadFocus = $("#detail").contains(document.activeElement);
    $("#detail").hidden = !shown;
    if (hadFocus && !shown) (this.#cameFrom?.checkVisibility() ? this.#cameFrom : $("#results")).focus();
  }

  /** Ask again if the host was out of reach. */
  recover() {
    if (this.#node && this.#answer?.error && isPassing(this.#answer.error)) this.#load();
  }

  async #load() {
    const node = this.#node;
    const answer = await source.ask("node", { id: node.key }).then(
      (detail) => ({ detail }),
      (error) => ({ error }),
    );
    if (node !== this.#node) return;
    this.#answer = answer;
    this.#draw();
    this.#scrollToFragment();
  }

  #draw() {
    const { detail, error } = this.#answer ?? {};
    this.#lint = this.reports.found.lint;
    const failure = error && h("p.empty", error.message, isPassing(error) && " This will load once it is back.");
    const body = detail ? this.#body(this.#node, detail) : failure || h("p.empty.waiting", "Loading…");
    fill($("#detail"), heading(this.#store, this.#node), body);
  }

  #scrollToFragment() {
    if (this.#fragment) placeNamed($("#detail"), this.#fragment)?.scrollIntoView();
    this.#fragment = "";
  }

  #toDecision(key, fragment, content) {
    const other = this.#store.byKey.get(key);
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation(); // an editor's webview would follow the link as well
      this.#fragment = fragment;
      if (key === this.#node.key) this.#scrollToFragment();
      else this.choose(other);
    };
    const href = other && `#${new URLSearchParams({ view: state.view, node: key })}`;
    return other && h("a.link", { href, title: `${other.id}: ${other.title}`, onclick }, content);
  }

  /** An ADR's own text comes first, and what was picked out of it is folded away. */
  #body(node, detail) {
    const links = Map.groupBy(edgesAt(node), (edge) => relation(edge, node));
    const linked = (...names) =>
      Object.fromEntries(names.map((name) => [name, links.has(name) && this.#links(node, name, links.get(name))]));
    const drawn = new Set(links.get("Rejected")?.map((edge) => otherEnd(edge, node).title));
    const undrawn = [...(detail.alternatives ?? []), ...(detail.constraintViolations ?? [])]
      .map((option) => (typeof option === "string" ? { alternative: option } : option))
      .filter((option) => !drawn.has(option.alternative));
    const reasons = sections({
      Why: paragraph(detail.rationale),
      Constraints: bullets(detail.constraints, prose),
      "Applies when": [paragraph(detail.appliesWhen), bullets(detail.when, prose)],
      Symptom: paragraph(detail.symptom),
      Goal: paragraph(detail.context),
      Request: paragraph(detail.prompt),
      Rejected: [linked("Rejected").Rejected, bullets(undrawn, alternative)],
      Consequences: paragraph(detail.consequences),
    });
    const isLinted =
      node.enforcement === "checked" && this.#store.hasCheckout && (source.kind !== "saved" || this.#lint);
    const file = ({ name, path }) => fileLink(name, path);
    return [
      sections({
        ...linked("Replaced by", "Would be replaced by", "Partly replaced by"),
        "In the code":
          isLinted && arrived(this.#lint, () => inTheCode(node, this.reports.verdictOn(node)), "Checking…"),
      }),
      detail.article
        ? [
            article(detail.article, (...link) => this.#toDecision(...link)),
            reasons.length > 0 && fold("reasons", "What agents and editors are told of it", () => reasons),
          ]
        : reasons,
      sections({
        ...linked("Replaces", "Would replace", "Partly replaces"),
        Checks: bullets(detail.checks, checkLine, "plain"),
        "Why it has no check": paragraph(detail.guidance),
        Files: bullets(detail.files, file, "plain"),
        "Files, through its actions": bullets(detail.inherited, file, "plain"),
        Documents: bullets(detail.documents, documentLine, "plain"),
        Description: paragraph(detail.description),
        ...linked("Comes from", "Leads to", "Refers to", "Referred to by"),
        "Recorded in": detail.source_file && sourceLink(detail.source_file, detail.line),
        Record: facts(node, detail),
        History: bullets(detail.history, historyLine, "history"),
      }),
    ];
  }

  #links(node, name, edges) {
    return some(`${name} ${node.key}`, edges, 12, (edge) => {
      const other = otherEnd(edge, node);
      const stated =
        !["leads_to", "supersedes", "partly_supersedes", "refers_to"].includes(edge.type) &&
        relation(edge, node) !== "Rejected";
      const why = [stated && edge.type.replaceAll("_", " "), edge.rationale].filter(Boolean).join(": ");
      return h(
        "button.neighbour",
        { onclick: () => this.choose(other) },
        mark(other.type),
        h(
          "span.text",
          h("span", prose(other.title), " ", other.type === "decision" && caveatBadge(other)),
          why && h("span.faint", prose(why)),
        ),
      );
    });
  }
}

const closeButton = () => h("button.quiet", { ariaLabel: "Close the detail", onclick: closeDetail }, "×");

export const notInGraph = (name) => [
  h("h2", "That node is not in this graph"),
  h("p", `${name} may have been deleted, or be on another branch.`),
];

const absence = (name) => [
  h("header", h("div.about", h("span.handle", name), closeButton())),
  h("div.empty", notInGraph(name)),
];

const sections = (contents) =>
  Object.entries(contents)
    .filter(([, content]) => [content].flat().some(Boolean))
    .map(([name, content]) => h("section", h("h3", name), content));

function inTheCode({ key }, verdict) {
  if (!verdict) return h("p.faint", "Checking…"); // its check is newer than the last run
  const badges = verdictBadges(verdict);
  if (!total(verdict.counts) && !verdict.boundaries.length) return badges;
  return fold(`detail ${key}`, badges, () => [
    verdict.boundaries.map((one, n) => boundary(`detail ${key} ${n}`, one)),
    places(`detail places ${key}`, verdict),
  ]);
}

function relation(edge, node) {
  if (edge.type === "supersedes") {
    const happened = (inForce(edge.from) && !edge.from.caveat) || edge.to.status === "superseded";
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
      { onclick: () => filter({ theme: name }) },
      h("span.mark", { style: { backgroundColor: store.colors.get(name) ?? "" } }),
      name,
    );
  const toGraph = () => go({ view: "graph", ...(narrow.matches && { node: "", at: state.node }) });
  return h(
    "header",
    { dataset: { type: node.type } },
    h(
      "div.about",
      mark(node.type),
      h("span.type", node.type),
      h("span.handle", node.id),
      node.edges.length > 0 && h("button.link.to-graph", { onclick: toGraph }, "Show in graph"),
      closeButton(),
    ),
    h("h2", prose(node.title)),
    h(
      "div.badges",
      outcomeOf(node) ? badge(outcomeOf(node)) : caveatBadge(node) || badge(node.status),
      node.enforcement &&
        h(
          "span.badge",
          { dataset: { state: node.enforcement }, title: ENFORCEMENTS[node.enforcement] },
          node.enforcement,
        ),
      node.private && privateBadge(),
      node.confidence !== null && h("span.badge", `${node.confidence}% confident`),
      node.scope && node.scope !== "General" && h("span.badge", node.scope),
      node.themes.map(theme),
    ),
  );
}

const sourceLink = ({ name, path, href }, line) =>
  href && !source.openFile ? outsideLink(href, h("span.file", name)) : fileLink(name, path, line);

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
    check.summary && h("code", check.summary),
    " ",
    h("span.faint", check.derived ? "derived" : (check.severity ?? "warning")),
  ];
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
