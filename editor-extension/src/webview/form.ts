/** A decision, to change. */

import type { Draft, Values } from "../messages";
import type { Check, Field, Form, Page } from "../shapes";
import { button, type Child, element, fill, link, note, withCode } from "./dom";
import { control } from "./fields";
import { say, tryInto } from "./trials";

const PROSE: Field[] = [
  { name: "decision", label: "Decision", help: "", shape: "line" },
  { name: "rationale", label: "Why", help: "", shape: "text" },
  { name: "constraints", label: "Constraints", help: "", shape: "items" },
];
const FILES: Field = { name: "files", label: "Files", help: "Globs, or path::Symbol.", shape: "list" };
const OTHERS: Field[] = [
  { name: "guidance", label: "Why no check", help: "If no check can express it, say why.", shape: "text" },
  { name: "when", label: "Needed when", help: "Tasks and symptoms that should find it in a search.", shape: "list" },
  { name: "scope", label: "Scope", help: "", shape: "line" },
];

export function valuesOf({ decision, checks }: Page): Values {
  const given = decision as unknown as Record<string, unknown>;
  const fields = [...PROSE, FILES, ...OTHERS].map(({ name, shape }) => [
    name,
    given[name] ?? (shape === "list" ? [] : ""),
  ]);
  return structuredClone({ ...Object.fromEntries(fields), checks: checks.filter((check) => !check.derived) });
}

export function differing(one: Values, other: Values): string[] {
  return Object.keys(one).filter((name) => JSON.stringify(one[name]) !== JSON.stringify(other[name]));
}

/** A check with only what its kind takes and is filled in. The rest stays in the draft, in case the kind changes back. */
export function tidy(check: Check, forms: Form[]): Check {
  const names = forms.find(({ kind }) => kind === check.kind)?.fields.map(({ name }) => name);
  const said = Object.entries(check).filter(([name, value]) => (names?.includes(name) ?? true) && value !== "");
  // An empty `fix` deletes what is flagged, so one that came that way is kept.
  return { ...(check.fix === "" && { fix: "" }), ...Object.fromEntries(said), kind: check.kind };
}

export function form(page: Page, forms: Form[], { now }: Draft, changed: () => void): Child[] {
  const checks = element("div");
  let retries: (() => void)[] = [];

  /** A trial takes the files that the decision has saved, unless the check has its own. */
  function withUnsavedFiles(check: Check): Check {
    const files = now.files as string[];
    const isAsSaved = check.files?.length || String(files) === String(page.decision.files ?? "");
    return isAsSaved ? check : { ...check, files: files.length ? files : ["**"] };
  }

  function drawChecks(): void {
    retries = [];
    fill(checks, now.checks.map(editor));
  }

  function editor(check: Check, index: number): HTMLElement {
    const fields = forms.find(({ kind }) => kind === check.kind)?.fields ?? [];
    const trial = element("div", { className: "trial", ariaLive: "polite" });
    trial.dataset.open = "";
    const retry = () =>
      fields.some(({ name }) => name === "match") && !check.match && !check.rule
        ? say(trial, "What it would flag is listed here as you type.")
        : tryInto(trial, withUnsavedFiles(tidy(check, forms)));
    retries.push(retry);
    retry();
    const controls = (some: Field[]) =>
      some.map((field) =>
        control(field, check, () => {
          if (field.name === "fix" && !check.fix) delete check.fix;
          changed();
          retry();
        }),
      );
    const options = forms.map(({ kind, title }) => new Option(`${title} (${kind})`, kind));
    const kind = element("select", { name: "kind", ariaLabel: "Kind of check", value: check.kind }, options);
    kind.onchange = () => redraw(() => Object.assign(check, { kind: kind.value }));
    const remove = button("Remove", () => redraw(() => now.checks.splice(index, 1)));
    const first = fields.filter(({ name, required }) => required || name === "files" || check[name] !== undefined);
    const more = element(
      "details",
      {},
      element("summary", {}, "More"),
      controls(fields.filter((one) => !first.includes(one))),
    );
    return element(
      "section",
      { className: "check" },
      element("div", { className: "row" }, kind, remove),
      controls(first),
      trial,
      more,
    );
  }

  function redraw(change: () => unknown): void {
    change();
    changed();
    drawChecks();
  }

  drawChecks();
  const add = button("Add a check", () => {
    redraw(() => now.checks.push({ kind: forms[0]?.kind ?? "" }));
    checks.lastElementChild?.querySelector("textarea")?.focus();
  });
  const { decision } = page;
  return [
    page.isAdr
      ? [
          element("h1", {}, withCode(decision.decision)),
          note(
            "quiet",
            "An ADR's text is changed in its own file: ",
            link(decision.path ?? "", { type: "command", name: "openFile" }),
          ),
        ]
      : PROSE.map((field) => control(field, now, changed)),
    control(FILES, now, () => {
      changed();
      for (const retry of retries) retry();
    }),
    element("h2", {}, "Checks"),
    checks,
    element("p", {}, add),
    OTHERS.map((field) => control(field, now, changed)),
  ];
}
