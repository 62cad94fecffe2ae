// The layered drawing of one chain. Of a large chain it draws the part around the chosen node.

import { Camera, READABLE } from "./camera.js";
import { $, badge, caveatBadge, counted, h, mark, prose, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { edgesAt, nearest, otherEnd, outcomeOf } from "./store.js";

const SMALL_CHAIN = 14;
const FEWEST_CARDS = 9;
const MOST_CARDS = 300;
const room = () => JSON.stringify($("#viewport").getBoundingClientRect());

export class Canvas {
  camera = new Camera($("#viewport"), $("#scene"));
  /** The number of cards that the user has asked for, if any. */
  #limit = 0;
  #cards = new Map();
  #boxes = new Map();
  #lines = new Map();
  #centre;
  /** The size of the viewport that the cards were laid out for. */
  #room = "";

  constructor(choose) {
    this.choose = choose;
    $("#more").onclick = () => {
      this.#limit = Math.min(3 * this.#cards.size, MOST_CARDS);
      this.#redraw();
    };
    new ResizeObserver(() => this.#resized()).observe($("#viewport"));
    $("#zoom").onclick = ({ target }) => target.value && this.zoom(target.value);
  }

  zoom(how) {
    if (how === "fit") this.camera.fit();
    else this.camera.zoom(how === "in" ? 1.25 : 0.8);
  }

  /** The node that it is drawn around, as a newer store has it. */
  centreIn(store) {
    return store.byKey.get(this.#centre?.key);
  }

  /** Put a node in view. If only some cards pass a test, those are marked, and the rest stay as readable as ever. */
  show(node, passes) {
    const moved = node.key !== this.#centre?.key;
    const focused = $("#scene").contains(document.activeElement);
    if (moved && node.chain !== this.#centre?.chain) this.#limit = 0;
    if (!this.#cards.has(node) || (moved && this.#undrawn(node))) this.#draw(node, { steady: !moved });
    if (moved) this.camera.reveal(this.#boxes.get(node));
    this.#centre = node;
    this.passes = passes;
    const allPass = [...this.#cards.keys()].every(passes);
    for (const [other, card] of this.#cards) {
      card.ariaCurrent = String(other === node);
      card.tabIndex = other === node ? 0 : -1; // the arrow keys reach the others
      card.classList.toggle("match", !allPass && passes(other));
    }
    for (const [edge, line] of this.#lines) line.classList.toggle("near", edge.from === node || edge.to === node);
    if (focused) this.#cards.get(node).focus({ preventScroll: true });
  }

  /** Choose the closest card of those that lie wholly in a direction. */
  step(dx, dy) {
    const here = this.#boxes.get(this.#centre);
    const isAhead = (box) =>
      (box.x - here.x) * dx >= (box.width + here.width) / 2 || (box.y - here.y) * dy >= (box.height + here.height) / 2;
    const distance = (box) => Math.hypot(box.x - here.x, box.y - here.y);
    const ahead = [...this.#boxes].filter(([, box]) => isAhead(box)).sort(([, a], [, b]) => distance(a) - distance(b));
    if (ahead.length) this.choose(ahead[0][0], { run: "stepping" });
  }

  #redraw() {
    this.#cards = new Map();
    this.camera.steered = false;
    this.show(this.#centre, this.passes);
  }

  /** The window has changed, or the detail has opened or closed beside the graph. */
  #resized() {
    if (!this.#centre || !$("#viewport").clientWidth || this.#room === room()) return;
    if (this.camera.steered) this.camera.reveal(this.#boxes.get(this.#centre));
    else this.#redraw();
  }

  #undrawn(node, drawn = this.#cards) {
    return new Set(node.edges.map((edge) => otherEnd(edge, node)).filter((other) => !drawn.has(other))).size;
  }

  /** Draw around a node. With `steady`, a view that the user has panned or zoomed stays as it is. */
  #draw(centre, { steady = false } = {}) {
    const before = steady && [...this.#boxes].find(([node]) => node.key === centre.key)?.[1];
    const { cards, boxes, routes, width, height } = this.#limit
      ? this.#lay(centre, this.#limit)
      : this.#layReadably(centre);
    this.#cards = cards;
    for (const [node, box] of boxes) {
      Object.assign(cards.get(node).style, { left: `${box.x - box.width / 2}px`, top: `${box.y - box.height / 2}px` });
    }
    this.#boxes = boxes;
    this.#room = room();
    this.#lines = new Map(routes.map((route) => [route.edge, edgeLine(route)]));
    const drawing = svg("svg", { width, height, "aria-hidden": true }, arrowhead());
    for (const line of this.#lines.values()) drawing.append(line);
    $("#scene").replaceChildren(drawing, ...cards.values());

    this.camera.extent = { width, height };
    if (before && this.camera.steered) this.camera.follow(before, boxes.get(centre));
    else this.camera.fit(boxes.get(centre));
    this.#caption(centre.chain, boxes.size);
  }

  /** All of a small chain. Of a larger one, as many cards as can be read without panning. */
  #layReadably(centre) {
    const size = centre.chain.nodes.length;
    let best = this.#lay(centre, size <= SMALL_CHAIN ? size : FEWEST_CARDS);
    while (best.cards.size < Math.min(size, 5 * FEWEST_CARDS)) {
      const larger = this.#lay(centre, Math.ceil(best.cards.size * 1.3));
      if (this.camera.scaleFor(larger) < READABLE) break;
      best = larger;
    }
    return best;
  }

  /** Put the cards in the page, which gives them their sizes, and work out where they go. */
  #lay(centre, limit) {
    const near = nearest(centre, limit);
    const nodes = centre.chain.nodes.filter((node) => near.has(node));
    const edges = nodes.flatMap((node) =>
      edgesAt(node).filter((edge) => edge.from === node && edge.to !== node && near.has(edge.to)),
    );
    const cards = new Map(nodes.map((node) => [node, this.#card(node, this.#undrawn(node, near))]));
    $("#scene").replaceChildren(...cards.values());
    const sizes = new Map(
      [...cards].map(([node, card]) => [node, { width: card.offsetWidth, height: card.offsetHeight }]),
    );
    return { cards, ...layOut(sizes, edges, (size) => this.camera.scaleFor(size)) };
  }

  #caption({ head, nodes }, drawn) {
    const whole = counted(nodes.length, "node");
    $("#caption strong").textContent = head.title;
    $("#caption span").textContent =
      nodes.length === 1 ? "not linked yet" : drawn < nodes.length ? `nearest ${drawn} of ${whole}` : whole;
    $("#more").hidden = drawn === nodes.length || drawn >= MOST_CARDS;
  }

  #card(node, undrawn) {
    const outcome = outcomeOf(node);
    const card = h(
      "button.card",
      { dataset: { type: node.type, id: node.id }, onclick: () => this.choose(node) },
      h(
        "span.about",
        mark(node.type),
        node.type === "decision" ? h("span.handle", node.id) : h("span.type", node.type),
        outcome ? badge(outcome) : caveatBadge(node) || h("span.number", node.number && `#${node.number}`),
      ),
      h("span.title", prose(node.title)),
      undrawn && h("span.undrawn", { title: `${counted(undrawn, "linked node")} not drawn` }, `+${undrawn}`),
    );
    card.classList.toggle("won", outcome === "chosen");
    card.classList.toggle("retired", outcome ? outcome !== "chosen" : Boolean(node.caveat));
    return card;
  }
}

function edgeLine({ edge, path, label }) {
  const name = edge.type.replaceAll("_", " ");
  return svg(
    "g",
    { class: "edge", "data-edge": edge.type },
    svg("title", {}, edge.rationale ? `${name}: ${edge.rationale}` : name),
    svg("path", { d: path, "marker-end": "url(#arrow)" }),
    ["leads_to", "refers_to"].includes(edge.type) ? "" : svg("text", label, name),
  );
}

function arrowhead() {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  return svg(
    "marker",
    { id: "arrow", refX: 7, refY: 4, orient: "auto", ...size },
    svg("path", { d: "M0,0.5 8,4 0,7.5z" }),
  );
}
