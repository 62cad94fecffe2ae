/** Commands that find a decision and open its page. */

import * as vscode from "vscode";
import { item, pickLive } from "./pick";
import { currentProject } from "./projects";
import type { HistoryEntry, Results, Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { choose, label, requireFile, tell } from "./ui";

async function open(uri: string, id: string): Promise<void> {
  await vscode.commands.executeCommand("decide.open", { uri, id });
}

export async function search(sidecar: Sidecar, given?: { uri?: string }): Promise<void> {
  const { root: uri, project } = await currentProject(sidecar, given);
  const placeholder = `Search the decisions of ${project} by words or meaning`;
  const { id } = await pickLive({ placeholder }, (query, token) =>
    query.trim() ? sidecar.ask("search", { uri, query }, token) : sidecar.ask("list", { uri }, token),
  );
  await open(uri, id);
}

export async function forFile(sidecar: Sidecar, given?: { uri?: string }): Promise<void> {
  const uri = given?.uri ?? requireFile().document.uri.toString();
  const { results } = await sidecar.ask<Results>("forFile", { uri, weak: true });
  if (!results.length) return tell("No decision concerns this file.");
  const options = { placeHolder: "Decisions for this file" };
  await open(uri, (await choose(results.map(item), options)).id);
}

export async function history(sidecar: Sidecar, given?: Target): Promise<void> {
  const { root: uri, project } = await currentProject(sidecar, given);
  const { entries } = await sidecar.ask<{ entries: HistoryEntry[] }>("history", { uri, id: given?.id });
  if (!entries.length) return tell("No change has been recorded on this machine yet.");
  const whose = given?.id ? entries[0]?.id : project;
  const options = { title: `History of ${whose}, newest first`, matchOnDescription: true, matchOnDetail: true };
  await open(uri, (await choose(entries.map(row), options)).id);
}

function row(entry: HistoryEntry) {
  const about = [new Date(entry.at).toLocaleString(), entry.user, entry.agent ?? entry.source];
  return {
    id: entry.key,
    label: label(`${entry.id} ${entry.action}`),
    description: label(about.filter(Boolean).join(" · ")),
    detail: label(entry.inWords || entry.title),
  };
}
