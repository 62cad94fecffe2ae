/** Choosing a decision from a list that the sidecar fills as the user types. */

import * as vscode from "vscode";
import { currentProject } from "./projects";
import type { Action, Decision, Results, Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { chosen, label } from "./ui";
import { headline } from "./words";

interface DecisionItem extends vscode.QuickPickItem {
  id: string;
  files?: string[];
}

export function item(decision: Decision): DecisionItem {
  return {
    id: decision.key ?? decision.id,
    files: decision.files,
    label: label(headline(decision)),
    detail: label(`${decision.weak ? "weak match · " : ""}${decision.reason ?? decision.rationale}`),
  };
}

type Source = (text: string, token: vscode.CancellationToken) => Promise<Results>;

interface Look {
  placeholder: string;
  title?: string;
  /** Rows above the decisions, until something is typed. */
  above?: DecisionItem[];
}

export async function pickLive({ placeholder, title, above = [] }: Look, source: Source): Promise<DecisionItem> {
  const pick = vscode.window.createQuickPick<DecisionItem>();
  let request = new vscode.CancellationTokenSource();
  const answer = new Promise<DecisionItem | undefined>((resolve, reject) => {
    async function fill(text: string) {
      request.cancel();
      request = new vscode.CancellationTokenSource();
      const { token } = request;
      pick.busy = true;
      try {
        const { results, notice } = await source(text, token);
        if (token.isCancellationRequested) return;
        pick.items = [...(text ? [] : above), ...results.map(item)].map((row) => ({ ...row, alwaysShow: true }));
        pick.title = pick.items.length ? (title ?? notice) : "No decision matches";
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
      const row = pick.items.find((one) => one.id === id);
      if (!pick.busy && row) resolve(row);
    });
    pick.onDidHide(() => resolve(undefined));
  });
  // sortByLabel is missing from the typings. Without it, VS Code reorders the sidecar's ranking.
  Object.assign(pick, { placeholder, title, ignoreFocusOut: true, sortByLabel: false });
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
  return { uri, id: (await pickLive({ placeholder: `Decision of ${project} to ${action}` }, source)).id };
}
