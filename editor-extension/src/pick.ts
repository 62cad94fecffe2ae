/** Choosing a decision from a list that the sidecar fills as the user types. */

import * as vscode from "vscode";
import { currentProject } from "./projects";
import type { Action, Decision, Results, Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { chosen, label } from "./ui";
import { caveat } from "./words";

export interface DecisionItem extends vscode.QuickPickItem {
  id: string;
}

export function item(decision: Decision): DecisionItem {
  return {
    id: decision.key ?? decision.id,
    label: label(decision.decision),
    description: label([decision.id, caveat(decision), decision.weak && "weak match"].filter(Boolean).join(" · ")),
    detail: label(decision.reason ?? decision.rationale),
  };
}

type Source = (text: string, token: vscode.CancellationToken) => Promise<Results>;

export async function pickLive(placeholder: string, source: Source): Promise<string> {
  const pick = vscode.window.createQuickPick<DecisionItem>();
  let request = new vscode.CancellationTokenSource();
  const answer = new Promise<string | undefined>((resolve, reject) => {
    async function fill(text: string) {
      request.cancel();
      request = new vscode.CancellationTokenSource();
      const { token } = request;
      pick.busy = true;
      try {
        const { results, notice } = await source(text, token);
        if (token.isCancellationRequested) return;
        pick.items = results.map((decision) => ({ ...item(decision), alwaysShow: true }));
        pick.title = results.length ? notice : "No decision matches";
        pick.busy = false;
      } catch (error) {
        if (!token.isCancellationRequested) reject(error);
      }
    }
    let filling = fill("");
    pick.onDidChangeValue((text) => {
      filling = fill(text);
    });
    pick.onDidAccept(async () => {
      const id = pick.selectedItems[0]?.id;
      await filling; // the row may answer an earlier text, and then it counts only if it still matches
      if (!pick.busy && pick.items.some((row) => row.id === id)) resolve(id);
    });
    pick.onDidHide(() => resolve(undefined));
  });
  // sortByLabel is missing from the typings. Without it, VS Code reorders the sidecar's ranking.
  Object.assign(pick, { placeholder, sortByLabel: false });
  pick.show();
  try {
    return chosen(await answer);
  } finally {
    request.cancel();
    pick.dispose();
  }
}

/** The decision that a command was given by a menu or a link, or else the one that the user picks. */
export async function target(sidecar: Sidecar, given: Target | undefined, action: Action): Promise<Target> {
  if (given?.id) return { uri: given.uri, id: given.id };
  const { root: uri, project } = await currentProject(sidecar);
  const source: Source = (words, token) => sidecar.ask("list", { uri, words, action }, token);
  return { uri, id: await pickLive(`Decision of ${project} to ${action}`, source) };
}
