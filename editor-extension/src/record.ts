/** Commands that add a decision. */

import * as vscode from "vscode";
import { askForCheck } from "./checks";
import { announce } from "./edit";
import { item, target } from "./pick";
import { currentProject } from "./projects";
import type { Check, Decision, Project, Target, Written } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, choose, input, label, requireFile } from "./ui";
import { count, subject } from "./words";

interface Fields {
  decision?: string;
  rationale?: string;
  constraints?: string[];
  scope?: string;
  files?: string[];
  checks?: Check[];
  supersedes?: string[];
  force?: boolean;
}

interface Template extends Project {
  fields: Fields;
  /** Those of the decision to be replaced. */
  checks?: Check[];
}

interface Selection {
  uri: string;
  first: number;
  last: number;
}

/** What was typed for a decision that was not recorded, by the title of its prompts. The next try starts from it. */
const unrecorded = new Map<string, Fields>();

export async function add(sidecar: Sidecar, given?: { uri?: string }): Promise<void> {
  const project = await currentProject(sidecar, given);
  await record(sidecar, `Add Decision to ${project.project}`, { ...project, fields: {} });
}

export async function recordForSelection(sidecar: Sidecar, given?: Selection): Promise<void> {
  const start = await sidecar.ask<Template>("template", { ...(given?.first ? given : selected()) });
  await record(sidecar, `Decision for ${start.fields.files?.join(", ")} in ${start.project}`, start);
}

function selected(): Selection {
  const { document, selection } = requireFile();
  const first = selection.start.line + 1;
  const last = Math.max(selection.end.line + (selection.end.character ? 1 : 0), first);
  return { uri: document.uri.toString(), first, last };
}

export async function supersede(sidecar: Sidecar, given?: Target): Promise<void> {
  const start = await sidecar.ask<Template>("template", { ...(await target(sidecar, given, "supersede")) });
  await record(sidecar, `Supersede ${start.fields.supersedes?.join(", ")} in ${start.project}`, start);
}

async function record(sidecar: Sidecar, title: string, start: Template): Promise<void> {
  const typed = unrecorded.get(title) ?? { scope: start.fields.scope };
  unrecorded.set(title, typed);
  const step = (n: number, prompt: string, value?: string) => ({ title: `${title} (${n}/5)`, prompt, value });
  typed.decision = await input(step(1, "What was decided, in one sentence?", typed.decision), true);
  typed.rationale = await input(step(2, "Why? Optional.", typed.rationale));
  const rules = await input(
    step(3, "Rules that follow, separated by semicolons. Optional.", typed.constraints?.join("; ")),
  );
  typed.constraints = rules.split(";").flatMap((part) => part.trim() || []);
  typed.scope = await input(step(4, "Scope, such as UI or API. Optional.", typed.scope));

  const fields = { ...start.fields, ...typed, checks: await keptChecks(start, start.fields) };
  const { check, kind } = fields.checks.length
    ? { check: undefined, kind: undefined }
    : await askForCheck(sidecar, start.root, `${title} (5/5)`, fields.files);
  const reply = await save(sidecar, start.root, { ...fields, checks: [...fields.checks, check ?? []].flat() }).catch(
    (error) => {
      if (error instanceof vscode.CancellationError) throw error;
      throw new Error(`${error.message} What you typed is kept for when you run the command again.`);
    },
  );
  unrecorded.delete(title);
  if (kind)
    await vscode.commands.executeCommand("decide.edit", { uri: reply.root, id: reply.decision?.change_id, kind });
}

export async function save(sidecar: Sidecar, uri: string, fields: Fields): Promise<Written> {
  const reply = await busy("Recording the decision", sidecar.ask<Written>("add", { uri, ...fields }));
  if (!reply.decision) return save(sidecar, uri, await settled(sidecar, uri, reply.similar ?? [], fields));
  announce(sidecar, reply);
  return reply;
}

/** Shows the decisions that held a new one back, and returns its fields as the user's choice leaves them. */
async function settled(sidecar: Sidecar, uri: string, similar: Decision[], fields: Fields): Promise<Fields> {
  const beside = { id: "", label: "$(add) Add it beside these" };
  const replace = similar.map(item).map((old) => ({ ...old, label: `$(replace) Supersede ${old.label}` }));
  const options = {
    title: "Similar decisions are in force",
    placeHolder: "Add yours beside them, or replace one. Escape records nothing.",
  };
  const { id } = await choose([beside, ...replace], options);
  if (!id) return { ...fields, force: true };
  const kept = await keptChecks(await sidecar.ask<Template>("template", { uri, id }), fields);
  return { ...fields, supersedes: [...(fields.supersedes ?? []), id], checks: [...(fields.checks ?? []), ...kept] };
}

/** A successor inherits no checks, so enforcement would end unless the user is asked. */
async function keptChecks({ checks = [], fields: old }: Template, successor: Fields): Promise<Check[]> {
  if (!checks.length) return [];
  const them = count(checks.length, "check");
  const detail = label(checks.map((check) => `${check.kind} ${subject(check)}`).join("; "));
  const rows = [
    {
      label: `$(shield) Keep its ${them}`,
      description: "Code that was waived or baselined is flagged again",
      detail,
      keep: true,
    },
    { label: `$(circle-slash) End its ${them}`, description: "Nothing will flag code that breaks it", keep: false },
  ];
  const title = `${old.supersedes?.join(", ")} is enforced. Should the new decision be too?`;
  if (!(await choose(rows, { title })).keep) return [];
  const sameFiles = String(old.files ?? "") === String(successor.files ?? "");
  return checks.map((check) => (sameFiles ? check : { files: old.files?.length ? old.files : ["**"], ...check }));
}
