/** The panel that holds a decision's page. The page itself is drawn by `webview/`. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { tryCheck } from "./checks";
import { write } from "./edit";
import { type Draft, isSame, type Sent, type ToPage } from "./messages";
import { target as pickTarget } from "./pick";
import type { Form, Gone, Page, Place, Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { label, oneOf, openInProject, report, tell } from "./ui";

const VIEW = "decide.page";
const SAMPLES = 50;
const COMMANDS = ["supersede", "deprecate", "activate", "delete", "history", "graph", "openFile", "enforce"];

export class DecisionPage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private target?: Target;
  /** Sent once the page is ready for it. */
  private waiting?: ToPage;
  private ready = false;
  private isRecountDue = false;
  private round = 0;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.subscription = vscode.Disposable.from(
      sidecar.onDidChange(() => this.refresh().then(() => this.recount())),
      vscode.workspace.onDidSaveTextDocument(() => this.recount()),
      vscode.window.registerWebviewPanelSerializer(VIEW, {
        deserializeWebviewPanel: async (panel, target: Target | undefined) => {
          if (this.panel || !target?.id) return panel.dispose();
          this.target = target;
          this.adopt(panel);
        },
      }),
    );
  }

  async open({ uri, id }: Target, focus = false): Promise<void> {
    const { root, decision } = await this.sidecar.ask<Page>("page", { uri, id });
    this.target = { uri: root, id: decision.key ?? id };
    // A hover whose link was clicked would lie over the page. Not every editor has this command.
    vscode.commands.executeCommand("editor.action.hideHover").then(undefined, () => {});
    if (this.panel) {
      this.panel.reveal(undefined, !focus);
    } else {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: !focus };
      const options = { enableFindWidget: true, retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW, decision.id, beside, options));
    }
    await this.refresh();
  }

  /** `kind` starts a new check of that kind. */
  async edit(given?: Target & { kind?: string }): Promise<void> {
    const which = await pickTarget(this.sidecar, given, "edit");
    this.waiting = undefined;
    await this.open(which, true);
    this.waiting = { type: "edit", kind: given?.kind };
    await this.refresh();
  }

  async openFile({ uri, id }: Target): Promise<void> {
    const { root, decision } = await this.sidecar.ask<Page>("page", { uri, id });
    if (decision.path) await openInProject(root, decision.path, decision.line);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { webview } = panel;
    const own = (path: string) => vscode.Uri.joinPath(this.context.extensionUri, path);
    const nonce = randomUUID();
    this.panel = panel;
    this.ready = false;
    panel.onDidDispose(() => {
      this.panel = this.target = undefined;
    });
    panel.onDidChangeViewState(() => this.isRecountDue && this.recount());
    webview.onDidReceiveMessage((message: Sent) => this.heard(message).catch(report));
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [own("media"), own("dist")] };
    webview.html = `<!DOCTYPE html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <link rel="stylesheet" href="${webview.asWebviewUri(own("media/page.css"))}">
      <body><script nonce="${nonce}" src="${webview.asWebviewUri(own("dist/page.js"))}"></script></body>`;
  }

  private async refresh(): Promise<void> {
    const { target, panel } = this;
    if (!target || !panel || !this.ready) return;
    const round = ++this.round;
    const [page, forms] = await Promise.all([
      this.sidecar.ask<Page | Gone>("pageAgain", { ...target }),
      this.sidecar.ask<{ forms: Form[] }>("forms", { uri: target.uri }),
    ]).catch((error: Error): [Gone, undefined] => [
      { gone: `This page may be out of date. ${error.message}` },
      undefined,
    ]);
    if (round !== this.round || target !== this.target) return;
    if ("gone" in page) return this.tell({ type: "gone", ...page });
    panel.title = page.decision.id;
    const draft = this.context.workspaceState.get<Draft>(draftKey(target));
    this.tell({ type: "show", target, page, forms: forms?.forms ?? [], draft });
    if (this.waiting) this.tell(this.waiting);
    this.waiting = undefined;
  }

  /** Counting reads the whole project, so it waits until the page is in sight. */
  private recount(): void {
    this.isRecountDue = !this.panel?.visible;
    if (!this.isRecountDue) this.tell({ type: "recount" });
  }

  private tell(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async heard(message: Sent): Promise<unknown> {
    if (message.type === "ready") {
      this.ready = true;
      return this.refresh();
    }
    const [sidecar, target] = [this.sidecar, message.target];
    if (!target) return;
    switch (message.type) {
      case "draft": // kept here, so that neither closing the tab nor opening another decision loses it
        return this.context.workspaceState.update(draftKey(target), message.draft);
      case "save":
        return this.save(target, message.fields);
      case "try":
        return tryCheck(sidecar, target, message.check, SAMPLES).then(
          (trial) => this.tell({ type: "tried", ticket: message.ticket, trial }),
          (error: Error) => this.tell({ type: "tried", ticket: message.ticket, error: error.message }),
        );
      case "command":
        return COMMANDS.includes(message.name) && vscode.commands.executeCommand(`decide.${message.name}`, target);
      case "write":
        return write(sidecar, message.name, target, { matches: message.matches });
      case "forget":
        return sidecar.ask("unmark", { ...target, path: message.path });
      case "decision":
        return this.open({ uri: target.uri, id: message.id });
      case "anchor":
        return this.openAnchor(target.uri, message.anchor);
      case "place":
        return openInProject(target.uri, message.path, message.line);
    }
  }

  private async save(target: Target, fields: object): Promise<void> {
    try {
      await write(this.sidecar, "update", target, fields);
    } catch (error) {
      return isSame(target, this.target)
        ? this.tell({ type: "saved", error: (error as Error).message })
        : report(error);
    }
    await this.context.workspaceState.update(draftKey(target), undefined);
    if (isSame(target, this.target)) this.tell({ type: "saved" });
    await this.refresh();
  }

  private async openAnchor(uri: string, anchor: string): Promise<void> {
    const { places } = await this.sidecar.ask<{ places: Place[] }>("places", { uri, anchor });
    if (!places.length) return tell(`No file matches ${anchor}.`);
    const rows = places.map((place) => ({ ...place, label: label(place.path) }));
    const { path, line } = await oneOf(rows, { title: anchor });
    await openInProject(uri, path, line);
  }

  dispose(): void {
    this.subscription.dispose(); // the panel stays, for VS Code to bring back after a reload
  }
}

function draftKey({ uri, id }: Target): string {
  return `draft ${uri} ${id}`;
}
