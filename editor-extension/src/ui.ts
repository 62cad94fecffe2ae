/** Small pieces of interface that the commands share. Escaping any prompt ends the command. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const ONE_LINE = 50;
const FOCUS_MILLISECONDS = 150;

export function chosen<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** A page takes the focus back a moment after the palette closes, and would take it from a prompt that was quicker. */
export async function focusSettled(): Promise<void> {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  if (activeTab?.input instanceof vscode.TabInputWebview) await sleep(FOCUS_MILLISECONDS);
}

export async function choose<T extends vscode.QuickPickItem>(rows: T[], options?: vscode.QuickPickOptions): Promise<T> {
  return chosen(await vscode.window.showQuickPick(rows, { ignoreFocusOut: true, ...options }));
}

/** Asks only if there is a choice. */
export async function oneOf<T extends vscode.QuickPickItem>(rows: T[], options?: vscode.QuickPickOptions): Promise<T> {
  return rows.length > 1 ? choose(rows, options) : chosen(rows[0]);
}

export async function input(options: vscode.InputBoxOptions, required = false): Promise<string> {
  const validateInput = (value: string) => (required && !value.trim() ? "This can't be empty." : undefined);
  return chosen(await vscode.window.showInputBox({ ignoreFocusOut: true, validateInput, ...options })).trim();
}

/** A notification makes a link of `[text](address)`, and the text may be a decision's. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "] (");
}

/** A pick list or an input box also makes an icon of `$(name)`. A row's tooltip is Markdown, with links and images. */
export function label(text: string): string {
  return unlinked(text).replace(/\s+/g, " ").replaceAll("$(", "\\$(");
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(unlinked(message), ...whole(message));
}

/** A message with buttons, which VS Code also shows whole instead of cutting it at one line. */
export function offer(message: string, choices: Record<string, () => unknown>, level?: "warning"): void {
  const show = level ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  Promise.resolve(show(unlinked(message), ...Object.keys(choices)))
    .then((choice) => choice && choices[choice]?.())
    .catch(report);
}

/** Every failure leaves by this one route. */
export function report(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const message = (error as Error).message;
  void vscode.window.showErrorMessage(unlinked(message), ...whole(message));
}

function whole(message: string): string[] {
  return message.length > ONE_LINE ? ["Close"] : [];
}

export function busy<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

export function activeFile(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.uri.scheme === "file" ? editor : undefined;
}

export function requireFile(): vscode.TextEditor {
  const editor = activeFile();
  if (!editor) throw new Error("Open a saved file first.");
  return editor;
}

/** Opens a file that the sidecar named by its path from a project's root. */
export async function openInProject(root: string, path: string, line?: number): Promise<void> {
  if (path.split(/[\\/]/).includes("..")) return;
  await vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.Uri.parse(root), path), {
    viewColumn: vscode.ViewColumn.One,
    ...(line ? { selection: new vscode.Range(line - 1, 0, line - 1, 0) } : {}),
  });
}
