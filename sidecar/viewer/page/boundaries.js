// The drawing of a check on imports: its parts one above another, and an arrow for the imports that break it.

import { counted, fold, h, some, svg } from "./dom.js";
import { STATES, countBadges, placeLink, total, worstState } from "./findings.js";

const PART_PITCH = 44;
const LANE_WIDTH = 24;
const MOST_ARROWS = 10;
const RULES = {
  layers: "A layer may import only those below it.",
  depends: "The first may not import the second.",
  independent: "These may not import one another.",
};

export function boundary(id, { kind, allow, parts, crossings }) {
  const largest = crossings.toSorted((a, b) => total(b.counts) - total(a.counts));
  const drawn = largest.slice(0, MOST_ARROWS);
  const ends = new Set(drawn.flatMap(({ from, to }) => [from, to]));
  const rows = parts.map((_, n) => n).filter((n) => kind !== "independent" || !ends.size || ends.has(n));
  const crossing = ({ from, to, counts, imports }) =>
    fold(
      `${id} ${from} ${to}`,
      [h("span.ends", h("code", parts[from]), " → ", h("code", parts[to])), countBadges(counts)],
      () => h("div.imports", some(`${id} ${from} ${to} all`, imports, 8, importLine)),
    );
  return h(
    "figure.boundary",
    { dataset: { kind } },
    h(
      "div.drawing",
      h(
        "div.parts",
        rows.map((n) => h("div.part", { title: parts[n] }, h("span", parts[n]))),
      ),
      arrows(
        drawn.map((one) => ({ ...one, from: rows.indexOf(one.from), to: rows.indexOf(one.to) })),
        rows.length,
      ),
    ),
    h(
      "figcaption.faint",
      RULES[kind],
      allow.length > 0 && [" Allowed all the same: ", h("code", allow.join(", ")), "."],
      !crossings.length && " No import breaks this.",
      drawn.length < crossings.length &&
        ` The largest ${drawn.length} of ${counted(crossings.length, "crossing")} are drawn.`,
    ),
    some(`${id} crossings`, largest, 4, crossing),
  );
}

const importLine = (found) =>
  h(
    "div.import",
    placeLink(found),
    h("span.faint", " imports "),
    h("span.file", found.imported),
    found.state !== "violation" && [" ", h("span.badge", STATES[found.state])],
  );

/** Short arrows keep to the inner lanes, and two share a lane if they don't meet. */
function arrows(crossings, rows) {
  const lanes = [];
  const reach = ({ from, to }) => [Math.min(from, to), Math.max(from, to)];
  const apart = (a, b) => reach(a)[1] < reach(b)[0] || reach(b)[1] < reach(a)[0];
  const byLength = crossings.toSorted((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
  const shapes = byLength.map((one) => {
    let lane = lanes.findIndex((taken) => taken.every((other) => apart(one, other)));
    if (lane < 0) lane = lanes.push([]) - 1;
    lanes[lane].push(one);
    const sign = Math.sign(one.to - one.from);
    const middle = (row) => row * PART_PITCH + 16;
    const [x, start, end] = [28 + lane * LANE_WIDTH, middle(one.from) + 6 * sign, middle(one.to) - 6 * sign];
    const line = `M0,${start}H${x - 8}q8,0 8,${8 * sign}V${end - 8 * sign}q0,${8 * sign} -8,${8 * sign}H7`;
    return svg(
      "g",
      { class: "crossing", "data-state": worstState(one.counts) },
      svg("path", { d: line }),
      svg("polygon", { points: `1,${end} 9,${end - 4} 9,${end + 4}` }),
      svg("text", { x, y: (start + end) / 2 }, total(one.counts).toLocaleString()),
    );
  });
  const size = { width: lanes.length && 24 + lanes.length * LANE_WIDTH, height: rows * PART_PITCH - 12 };
  return svg("svg", { ...size, "aria-hidden": true }, ...shapes);
}
