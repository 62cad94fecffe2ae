/** A decision, to read. */

import type { Check, Form, Page } from "../shapes";
import { subject } from "../words";
import { button, type Child, element, host, link, note, withCode } from "./dom";
import { tryInto } from "./trials";

const COMMANDS = { supersede: "Supersede", deprecate: "Deprecate", activate: "Activate", delete: "Delete" };
const BASELINE = { type: "write", name: "baseline" } as const;

export function view(page: Page, forms: Form[], edit: (kind?: string) => void): Child[] {
  const { decision } = page;
  const command = (text: string, name: string) => link(text, { type: "command", name });
  const possible = Object.entries(COMMANDS).filter(([name]) => decision.actions?.some((one) => one === name));
  const open = (one: typeof decision) => [
    link(one.id, { type: "decision", id: one.key ?? one.id }),
    one.caveat && ` (${one.caveat})`,
    ": ",
    withCode(one.decision),
  ];
  const anchor = (text: string) => link(text, { type: "anchor", anchor: text });
  const verdict = (path: string) => [anchor(path), " · ", link("Undo", { type: "forget", path })];
  return [
    element(
      "nav",
      {},
      button("Edit", () => edit()),
      possible.map(([name, text]) => command(text, name)),
      command("History", "history"),
      command("Graph", "graph"),
      decision.path && command("Open File", "openFile"),
    ),
    element("h1", {}, withCode(decision.decision)),
    element(
      "p",
      { className: "about" },
      page.about.split(/(?<= ·) /).map((part) => [element("span", {}, part), " "]),
    ),
    page.outdated && note("warning", "The ADR's text has changed since its checks were written."),
    Object.entries(page.lineage).map(([name, others]) => list(name, others.map(open))),
    !page.isAdr && element("main", { innerHTML: page.html }),
    list("Files", (decision.files ?? []).map(anchor)),
    list("Pinned to", (decision.pinned ?? []).map(verdict)),
    list("Dismissed in", (decision.dismissed ?? []).map(verdict)),
    element("h2", {}, "Checks"),
    page.checks.length > 0 &&
      decision.caveat &&
      note("quiet", "It is not in force here, so these stop nothing. The counts are of what they would flag."),
    page.checks.map((check) => card(check, forms)),
    element(
      "p",
      { className: "offers" },
      !page.checks.length && "Nothing flags code that breaks it. ",
      button("Add a check", () => edit(forms[0]?.kind)),
      decision.enforcement === "checked" &&
        !decision.caveat &&
        element("span", { className: "if-flagged" }, " · ", link("Baseline today's violations", BASELINE)),
      decision.enforcement === "open" && !decision.caveat && [" · ", command("Enforce with an agent", "enforce")],
    ),
    page.isAdr && element("main", { className: "adr", innerHTML: page.html }), // an ADR is long, and would push the rest out of sight
  ];
}

function list(heading: string, items: Child[]): Child {
  const rows = items.map((item) => element("li", {}, item));
  return rows.length > 0 && [element("h2", {}, heading), element("ul", {}, rows)];
}

function card(check: Check, forms: Form[]): HTMLElement {
  const trial = element("div", { className: "trial" });
  tryInto(trial, check);
  const settle = (text: string, name: "confirmChecks" | "dropChecks") =>
    button(text, () => host.postMessage({ type: "write", name, matches: [check.match ?? ""] }));
  const scope = [
    check.files?.length && `in ${check.files.join(", ")}`,
    check.except && `except ${(check.except as string[]).join(", ")}`,
    check.severity ?? "warning",
  ];
  return element(
    "section",
    { className: "check" },
    element(
      "p",
      {},
      element("b", {}, forms.find(({ kind }) => kind === check.kind)?.title ?? check.kind),
      subject(check) && [" ", element("code", {}, subject(check))],
      element("span", { className: "quiet" }, ` · ${scope.filter(Boolean).join(" · ")}`),
    ),
    check.derived &&
      note("quiet", "Derived from the words, so it only advises. ", [
        settle("Confirm", "confirmChecks"),
        " · ",
        settle("Drop", "dropChecks"),
      ]),
    trial,
  );
}
