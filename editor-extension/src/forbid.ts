/** Forbidding the import or call at the cursor, under a new decision or one that is in force. */

import type * as vscode from "vscode";
import { tryCheck } from "./checks";
import { write } from "./edit";
import { pickLive } from "./pick";
import { currentProject } from "./projects";
import { save } from "./record";
import type { Check, Results } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, label, oneOf, requireFile, tell } from "./ui";
import { outcome } from "./words";

interface Ban {
  what: string;
  fields: { decision: string; checks: [Check] };
}

export async function forbid(sidecar: Sidecar, given?: Ban & { uri: string }): Promise<void> {
  const ban = given?.fields ? given : await banAtCursor(sidecar);
  if (!ban) return tell("There is no import or call on this line that is not forbidden already.");
  const { uri, what, fields } = ban;
  const [check] = fields.checks;
  const { project } = await currentProject(sidecar, { uri });
  const flags = outcome(await busy("Trying the check", tryCheck(sidecar, { uri }, check)));
  const look = {
    title: `Forbid ${what} in ${project}. ${flags}`,
    placeholder: "Record a new decision, or find one to add the check to",
    above: [{ id: "", label: `$(add) New decision: ${label(fields.decision)}` }],
  };
  const { id, files } = await pickLive(look, (words, token) => inForce(sidecar, uri, words, token));
  // A check with no files of its own would take the decision's, and might then miss this very line.
  const checks = [files?.length ? { ...check, files: ["**"] } : check];
  await (id ? write(sidecar, "update", { uri, id }, { checks, extending: ["checks"] }) : save(sidecar, uri, fields));
}

/** Until something is typed, those that concern the file come first. */
async function inForce(sidecar: Sidecar, uri: string, words: string, token: vscode.CancellationToken) {
  const all = await sidecar.ask<Results>("list", { uri, words, action: "supersede" }, token);
  const here = words ? [] : (await sidecar.ask<Results>("forFile", { uri }, token)).results;
  const once = new Map([...here.filter(({ caveat }) => !caveat), ...all.results].map((one) => [one.key, one]));
  return { ...all, results: [...once.values()] };
}

async function banAtCursor(sidecar: Sidecar) {
  const { document, selection } = requireFile();
  const place = { uri: document.uri.toString(), line: selection.start.line + 1, column: selection.start.character + 1 };
  const { bans } = await sidecar.ask<{ bans: Ban[] }>("bans", place);
  const rows = bans.map((ban) => ({ ...ban, uri: place.uri, label: label(`Forbid ${ban.what}`) }));
  return rows.length ? oneOf(rows) : undefined;
}
