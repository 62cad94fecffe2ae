/** The graph viewer in a panel. Its questions go through the language server, so it needs no port. */

import * as vscode from "vscode";
import { currentProject } from "./projects";
import type { Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, openInProject, report } from "./ui";

type Message =
  { type: "ask"; id: number; resource: string; params: object } | { type: "open"; path: string; line?: number };

const VIEW = "decide.graph";
let memory: vscode.Memento | undefined;
const panels = new Map<string, vscode.WebviewPanel>();

export async function showGraph(sidecar: Sidecar, given?: Target): Promise<void> {
  const request = { uri: (await currentProject(sidecar, given)).root, id: given?.id };
  const { root, html } = await busy("Opening the graph", sidecar.ask<{ root: string; html: string }>("graph", request));
  const open = panels.get(root);
  if (open) {
    open.reveal();
    if (given?.id) await open.webview.postMessage({ type: "show", id: given.id });
    return;
  }
  const options = { retainContextWhenHidden: true };
  adopt(
    sidecar,
    vscode.window.createWebviewPanel(VIEW, "Decision Graph", vscode.ViewColumn.Active, options),
    root,
    html,
  );
  await memory?.update(VIEW, root);
}

/** Brings the graph that was last opened back after a reload. */
export function restoreGraphs(sidecar: Sidecar, context: vscode.ExtensionContext): vscode.Disposable {
  memory = context.workspaceState;
  return vscode.window.registerWebviewPanelSerializer(VIEW, {
    async deserializeWebviewPanel(panel) {
      const uri = context.workspaceState.get<string>(VIEW);
      const graph = uri && (await sidecar.ask<{ root: string; html: string }>("graph", { uri }).catch(report));
      if (graph && !panels.has(graph.root)) adopt(sidecar, panel, graph.root, graph.html);
      else panel.dispose();
    },
  });
}

function adopt(sidecar: Sidecar, panel: vscode.WebviewPanel, root: string, html: string): void {
  const { webview } = panel;
  webview.options = { enableScripts: true, localResourceRoots: [] };
  panels.set(root, panel);
  panel.onDidDispose(() => panels.delete(root));
  webview.onDidReceiveMessage(async (message: Message) => {
    if (message.type === "open") return openInProject(root, message.path, message.line);
    const { id, resource, params } = message;
    const answer = await sidecar
      .ask<{ result: unknown }>("graphData", { uri: root, resource, params })
      .catch((error: Error) => ({ error: error.message }));
    await webview.postMessage({ type: "answer", id, ...answer });
  });
  webview.html = html;
}
