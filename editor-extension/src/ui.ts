/** Small pieces of interface that the commands share. Escaping any prompt ends the command. */

import * as vscode from "vscode";

export function chosen<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function input(options: vscode.InputBoxOptions, required = false): Promise<string> {
  const validateInput = (value: string) => (required && !value.trim() ? "This can't be empty." : undefined);
  return chosen(await vscode.window.showInputBox({ ignoreFocusOut: true, validateInput, ...options })).trim();
}

/** A notification makes a link of `[text](address)`, and the text may be a decision's. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "] (");
}

/** A pick list makes an icon of `$(name)`. */
export function label(text: string): string {
  return text.replace(/\s+/g, " ").replaceAll("$(", "\\$(");
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(unlinked(message));
}

export function count(size: number, noun: string): string {
  return `${size.toLocaleString()} ${noun}${size === 1 ? "" : "s"}`;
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

/** A tab from outside the open folders, such as a library's source, never says which project is meant. */
export function isInWorkspace(uri: vscode.Uri): boolean {
  return !vscode.workspace.workspaceFolders?.length || !!vscode.workspace.getWorkspaceFolder(uri);
}

/** The project that a palette command is about: the active file's, or else a workspace folder's. */
export async function currentProject(): Promise<string> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const file = activeFile()?.document.uri;
  const uri = file && isInWorkspace(file) ? file : folders.length === 1 ? folders[0]?.uri : undefined;
  if (!uri && !folders.length) throw new Error("Open a folder or a file first.");
  return (uri ?? chosen(await vscode.window.showWorkspaceFolderPick()).uri).toString();
}

/** Opens a file that the sidecar named by its path from a project's root. */
export async function openInProject(root: string, path: string, line?: number): Promise<void> {
  if (path.split(/[\\/]/).includes("..")) return;
  await vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.Uri.parse(root), path), {
    viewColumn: vscode.ViewColumn.One,
    ...(line ? { selection: new vscode.Range(line - 1, 0, line - 1, 0) } : {}),
  });
}
