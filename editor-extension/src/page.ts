/** The page of one decision. It runs no script and loads nothing but its own style sheet. */

import * as vscode from "vscode";
import { type Decision, IN_FORCE, type Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { openInProject } from "./ui";

interface Page {
  decision: Decision;
  root: string;
  /** Made by the sidecar, with no link, image or HTML of the decision's own. */
  html: string;
}

const COMMANDS = {
  Edit: "decide.edit",
  Supersede: "decide.supersede",
  Deprecate: "decide.deprecate",
  Activate: "decide.activate",
  History: "decide.history",
  Graph: "decide.graph",
  "Open File": "decide.openFile",
};

export class DecisionPage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private target?: Target;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly media: vscode.Uri,
  ) {
    this.subscription = sidecar.onDidChange(async () => {
      const target = this.target;
      const page = target && (await sidecar.peek<Page>("page", { ...target }));
      if (page && target === this.target) this.render(target, page);
    });
  }

  async open({ uri, id }: Target): Promise<void> {
    const page = await this.sidecar.ask<Page>("page", { uri, id });
    this.panel ??= this.create();
    this.target = { uri, id };
    this.render(this.target, page);
    this.panel.reveal(undefined, true);
  }

  async openFile({ uri, id }: Target): Promise<void> {
    const { root, decision } = await this.sidecar.ask<Page>("page", { uri, id });
    if (decision.path) await openInProject(root, decision.path, decision.line);
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "decide.page",
      "Decision",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: Object.values(COMMANDS), localResourceRoots: [this.media], enableFindWidget: true },
    );
    panel.onDidDispose(() => {
      this.panel = this.target = undefined;
    });
    return panel;
  }

  private render(target: Target, { decision, html }: Page): void {
    if (!this.panel) return;
    const { webview } = this.panel;
    const hidden = IN_FORCE.includes(decision.status) ? ["Activate"] : ["Supersede", "Deprecate"];
    const argument = encodeURIComponent(JSON.stringify([target]));
    const links = Object.entries(COMMANDS)
      .filter(([name]) => !hidden.includes(name) && (decision.path || name !== "Open File"))
      .map(([name, command]) => `<a href="command:${command}?${argument}">${name}</a>`);
    this.panel.title = decision.id;
    webview.html = `<!DOCTYPE html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}">
      <link rel="stylesheet" href="${webview.asWebviewUri(vscode.Uri.joinPath(this.media, "page.css"))}">
      <nav>${links.join("")}</nav>
      <main>${html}</main>`;
  }

  dispose(): void {
    this.subscription.dispose();
    this.panel?.dispose();
  }
}
