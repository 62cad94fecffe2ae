// The map of a repository: which decisions govern each folder, and where none does.

import { go, state } from "./address.js";
import { counted, h, some } from "./dom.js";

const MAP_HEIGHT = 300;

/** Folders by path, each with the sums of all that is in it. `own` has those of the files directly in it. */
function folderTree({ folders, keys }, violations) {
  const blank = (path) => ({ path, files: 0, governed: 0, violations: 0, decisions: new Map(), children: [] });
  const tree = new Map([["", blank("")]]);
  const parentOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  const at = (path) => {
    if (!tree.has(path)) at(parentOf(path)).children.push(tree.set(path, blank(path)).get(path));
    return tree.get(path);
  };
  for (const [path, files, governed, decisions] of folders) {
    const holders = [(at(path).own = blank(path)), at(path)];
    while (holders.at(-1).path) holders.push(at(parentOf(holders.at(-1).path)));
    for (const folder of holders) {
      folder.files += files;
      folder.governed += governed;
      folder.violations += violations.get(path) ?? 0;
      for (const [n, count] of decisions) folder.decisions.set(keys[n], (folder.decisions.get(keys[n]) ?? 0) + count);
    }
  }
  return tree;
}

/** A folder that holds only another, as in `src/main/java`, is one tile with it. */
const deepest = (folder) => (!folder.own && folder.children.length === 1 ? deepest(folder.children[0]) : folder);

/** Cut a box in two across its longer side, by weight, until each tile has its own. */
function tiled(tiles, box) {
  if (tiles.length < 2) return tiles.map((tile) => ({ ...tile, ...box }));
  const whole = tiles.reduce((sum, { weight }) => sum + weight, 0);
  let [count, first] = [1, tiles[0].weight];
  while (count < tiles.length - 1 && first + tiles[count].weight / 2 < whole / 2) first += tiles[count++].weight;
  const [start, size] = box.width > 1.5 * box.height ? ["left", "width"] : ["top", "height"];
  const cut = (box[size] * first) / whole;
  return [
    ...tiled(tiles.slice(0, count), { ...box, [size]: cut }),
    ...tiled(tiles.slice(count), { ...box, [start]: box[start] + cut, [size]: box[size] - cut }),
  ];
}

/** How many decisions a file in it has, on average. */
const density = ({ decisions, files }) => [...decisions.values()].reduce((sum, count) => sum + count, 0) / files;
const ungoverned = (folder) => (folder.governed ? folder.children.flatMap(ungoverned) : [deepest(folder)]);
const openFolder = (folder) => () => go({ folder: folder.path });

/** `line(key, note)` gives the row of a decision. */
export function folderMap(report, violations, width, line) {
  const tree = folderTree(report, new Map(violations));
  const folder = tree.get(state.folder) ?? tree.get("");
  const within = (other) => other.path.slice(folder.path ? folder.path.length + 1 : 0);
  const tiles = [...folder.children.map(deepest), folder.own]
    .filter(Boolean)
    .map((one) => ({ folder: one, weight: Math.sqrt(one.files) + 1 }))
    .sort((a, b) => b.weight - a.weight);
  const densest = Math.max(...tiles.map((one) => density(one.folder)));

  function tile({ folder: one, ...box }) {
    const isOwn = one === folder.own;
    const name = isOwn ? "Files here" : `${within(one)}/`;
    const governs = one.decisions.size ? counted(one.decisions.size, "decision") : "no decision";
    const files =
      one.governed % one.files
        ? `${one.governed.toLocaleString()} of ${counted(one.files, "file")}`
        : counted(one.files, "file");
    const broken = one.violations > 0 && counted(one.violations, "violation");
    const percent = (part, whole) => `${(100 * part) / whole}%`;
    const style = {
      left: percent(box.left, width),
      width: percent(box.width, width),
      top: percent(box.top, MAP_HEIGHT),
      height: percent(box.height, MAP_HEIGHT),
    };
    const title = [name, governs, files, broken].filter(Boolean).join(" · ");
    const element = h(
      `${isOwn ? "div" : "button"}.tile.${one.governed ? "governed" : "bare"}`,
      { style, title, onclick: isOwn ? null : openFolder(one) },
      h("span.name", broken && h("span.alarm", one.violations.toLocaleString()), name),
      h("span.governs", governs),
      h("span.files", files),
    );
    element.style.setProperty("--depth", density(one) / densest || 0);
    return element;
  }

  const steps = folder.path.split("/").filter(Boolean);
  const trail = ["All", ...steps].map((name, n) => [
    n > 0 && " / ",
    h(
      "button.link",
      { disabled: n === steps.length, onclick: openFolder({ path: steps.slice(0, n).join("/") }) },
      name,
    ),
  ]);
  const governing = [...folder.decisions].sort(([, a], [, b]) => b - a);
  const bare = folder.governed ? ungoverned(folder).sort((a, b) => b.files - a.files) : [];
  const bareLine = (one) =>
    h(
      "button.line",
      { onclick: openFolder(one) },
      h("span.title.file", `${within(one)}/`),
      h("span.note", counted(one.files, "file")),
    );
  const list = (name, items, draw) => items.length > 0 && h("div", h("h4", name), some(`map ${name}`, items, 5, draw));
  return [
    h(
      "div.trail",
      h("span", trail),
      h("span.faint", `${folder.governed.toLocaleString()} of ${counted(folder.files, "file")} governed`),
    ),
    h(
      "div.map",
      { style: { height: `${MAP_HEIGHT}px` } },
      tiled(tiles, { left: 0, top: 0, width, height: MAP_HEIGHT }).map(tile),
    ),
    !folder.governed &&
      h("p.faint", "No decision is anchored here, has a check that names these files, or is cited in their comments."),
    h(
      "div.pair",
      list("Governed by", governing, ([key, count]) => line(key, counted(count, "file"))),
      list("Where none governs", bare, bareLine),
      list("Checked everywhere", report.everywhere, (key) => line(key)),
    ),
  ];
}
