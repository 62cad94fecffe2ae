/** Asking for a check in the quick input, with a live count of what it would flag. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Check, Form, Trial } from "./shapes";
import type { Sidecar } from "./sidecar";
import { choose, chosen, label } from "./ui";
import { outcome } from "./words";

const SETTLE_MILLISECONDS = 300;

/** As a check of the decision `id`, if one is given, so that its files, waivers and baseline apply. */
export async function tryCheck(sidecar: Sidecar, about: { uri: string; id?: string }, check: Check, samples = 0) {
  const { results } = await sidecar.ask<{ results: Trial[] }>("tryChecks", { ...about, checks: [check], samples });
  return chosen(results[0]);
}

/** A check that one line describes, or else the `kind` of one to fill in on the decision's page. */
export async function askForCheck(sidecar: Sidecar, uri: string, title: string, files?: string[]) {
  const { forms } = await sidecar.ask<{ forms: Form[] }>("forms", { uri });
  const none = { label: "No check", description: "One can be added on the decision's page", form: undefined };
  const rows = [none, ...forms.map((form) => ({ label: form.title, description: `(${form.kind})`, form }))];
  const { form } = await choose(rows, { title: `${title}: should code that breaks it be flagged?` });
  const [field, ...others] = form?.fields.filter(({ required }) => required) ?? [];
  if (!form || field?.shape !== "line" || others.length) return { kind: form?.kind };

  let latest = "";
  async function validateInput(match: string): Promise<vscode.InputBoxValidationMessage | undefined> {
    latest = match;
    await sleep(SETTLE_MILLISECONDS);
    if (!form || !match.trim() || match !== latest) return undefined;
    const { Info, Error: Refusal } = vscode.InputBoxValidationSeverity;
    return tryCheck(sidecar, { uri }, { kind: form.kind, match, files }).then(
      (trial) => ({ message: label(outcome(trial)), severity: Info }),
      (error: Error) => ({ message: label(error.message), severity: Refusal }),
    );
  }
  const box = { title: form.title, prompt: field.help, ignoreFocusOut: true, validateInput };
  const match = chosen(await vscode.window.showInputBox(box));
  return match.trim() ? { check: { kind: form.kind, match } } : {};
}
