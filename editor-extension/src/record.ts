/** Commands that add a decision. */

import * as vscode from "vscode";
import { item, target } from "./pick";
import { type Decision, IN_FORCE, type Target, type Written } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, chosen, count, currentProject, input, requireFile, tell } from "./ui";

interface Fields {
  scope?: string;
  files?: string[];
  supersedes?: string[];
  force?: boolean;
}

interface Selection {
  uri: string;
  first: number;
  last: number;
}

export async function add(sidecar: Sidecar): Promise<void> {
  await record(sidecar, await currentProject(), "Add Decision", {});
}

export async function recordForSelection(sidecar: Sidecar, given?: Selection): Promise<void> {
  const selection = given?.first ? given : selected();
  const fields = await template(sidecar, selection);
  await record(sidecar, selection.uri, `Decision for ${fields.files?.join(", ")}`, fields);
}

function selected(): Selection {
  const { document, selection } = requireFile();
  const first = selection.start.line + 1;
  const last = Math.max(selection.end.line + (selection.end.character ? 1 : 0), first);
  return { uri: document.uri.toString(), first, last };
}

export async function supersede(sidecar: Sidecar, given?: Target): Promise<void> {
  const old = await target(sidecar, given, "supersede", IN_FORCE);
  const fields = await template(sidecar, old);
  await record(sidecar, old.uri, `Supersede ${fields.supersedes?.join(", ")}`, fields);
}

async function template(sidecar: Sidecar, about: Selection | Target): Promise<Fields> {
  return (await sidecar.ask<{ fields: Fields }>("template", { ...about })).fields;
}

export function separated(text: string): string[] {
  return text.split(";").flatMap((part) => part.trim() || []);
}

async function record(sidecar: Sidecar, uri: string, title: string, start: Fields): Promise<void> {
  const step = (n: number, prompt: string) => ({ title: `${title} (${n}/4)`, prompt });
  let fields = {
    ...start,
    decision: await input(step(1, "What was decided, in one sentence?"), true),
    rationale: await input(step(2, "Why? Optional.")),
    constraints: separated(await input(step(3, "Rules that follow, separated by semicolons. Optional."))),
    scope: await input({ ...step(4, "Scope, such as UI or API. Optional."), value: start.scope }),
  };
  for (;;) {
    const reply = await busy("Recording the decision", sidecar.ask<Written>("add", { uri, ...fields }));
    if (reply.decision) return confirm("Recorded", reply);
    fields = { ...fields, ...(await settle(reply.similar ?? [], fields)) };
  }
}

/** Shows the decisions that held a new one back, and returns the fields that the user's choice changes. */
async function settle(similar: Decision[], fields: Fields): Promise<Pick<Fields, "force" | "supersedes">> {
  const beside = { id: "", label: "$(add) Add it beside these" };
  const replace = similar.map(item).map((old) => ({ ...old, label: `$(replace) Supersede: ${old.label}` }));
  const options = { title: "Similar decisions are in force", placeHolder: "Escape adds nothing", ignoreFocusOut: true };
  const { id } = chosen(await vscode.window.showQuickPick([beside, ...replace], options));
  return id ? { supersedes: [...(fields.supersedes ?? []), id] } : { force: true };
}

export function confirm(verb: string, { decision, checks, notices = [] }: Written): void {
  const fires = checks?.reduce((sum, check) => sum + check.fires, 0);
  const fired = fires === undefined ? [] : [`Its checks fire in ${count(fires, "place")} today.`];
  tell([`${verb} ${decision?.id}.`, ...fired, ...notices].join(" "));
}
