/** The status bar: how many decisions concern this file, and how many teammates can't see yet. */

import * as vscode from "vscode";
import type { Here } from "./here";
import { count } from "./words";

export function statusBar(here: Here): vscode.Disposable {
  const decisions = statusItem("decide.count", "Decisions for This File", "decide.forFile", -1);
  const unshared = statusItem("decide.unshared", "Unshared Decisions", "decide.sync", -2);
  const subscription = here.onDidChange(() => {
    const broken = here.decisions.filter((decision) => decision.broken).length;
    decisions.text = `$(law) ${count(here.decisions.length, "decision")}${broken ? `, ${broken} broken` : ""}`;
    decisions.tooltip = "Show the decisions for this file";
    here.decisions.length ? decisions.show() : decisions.hide();

    unshared.text = `$(cloud-upload) ${here.project?.unshared.toLocaleString()} unshared`;
    unshared.tooltip = "These decisions are only on this machine. Sync writes them to .decisions/ for you to commit.";
    here.project?.unshared ? unshared.show() : unshared.hide();
  });
  return vscode.Disposable.from(decisions, unshared, subscription);
}

function statusItem(id: string, name: string, command: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority);
  return Object.assign(item, { name, command });
}
