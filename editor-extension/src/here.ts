/** What the sidecar says of the file in sight, kept current for the sidebar and the status bar. */

import * as vscode from "vscode";
import { isInWorkspace } from "./projects";
import type { Decision, Project, Results } from "./shapes";
import type { Sidecar } from "./sidecar";
import { activeFile } from "./ui";

type Overview = Project & { unshared: number };

const SETTLE_MILLISECONDS = 400;

export class Here implements vscode.Disposable {
  file?: vscode.TextDocument;
  decisions: Decision[] = [];
  /** Of the project that the file is in, which may not be the open one. */
  fileRoot = "";
  project?: Overview;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];
  private timer?: NodeJS.Timeout;
  private round = 0;

  constructor(private readonly sidecar: Sidecar) {
    this.subscriptions = [
      sidecar.onDidChange(() => this.schedule(0)),
      vscode.window.onDidChangeActiveTextEditor(() => this.schedule(0)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.schedule(0)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.file) this.schedule(SETTLE_MILLISECONDS);
      }),
    ];
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), delay);
  }

  private async refresh(): Promise<void> {
    const round = ++this.round;
    // Moving to a decision's page beside a file leaves that file in sight.
    const stillVisible = vscode.window.visibleTextEditors.find(({ document }) => document === this.file);
    const file = (activeFile() ?? stillVisible)?.document;
    const own = file && isInWorkspace(file.uri) ? file.uri : vscode.workspace.workspaceFolders?.[0]?.uri;
    const found = file && (await this.sidecar.peek<Results>("forFile", { uri: file.uri.toString() }));
    const project = own && (await this.sidecar.peek<Overview>("overview", { uri: own.toString() }));
    if (round !== this.round) return;
    this.file = file;
    this.fileRoot = found?.root ?? "";
    this.decisions = (found?.results ?? []).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    this.project = project;
    // An empty view says why it is empty only once the sidecar has answered.
    void vscode.commands.executeCommand("setContext", "decide.known", found ? "file" : project && "project");
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
