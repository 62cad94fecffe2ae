/** Offers `decide-mcp` to VS Code's agents: one server for each workspace folder, which it starts in. */

import * as vscode from "vscode";
import type { Sidecar } from "./sidecar";

export function registerMcpServers(sidecar: Sidecar): vscode.Disposable {
  // Some editors built on VS Code lack this API.
  if (!vscode.lm?.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    sidecar.onDidRestart(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.lm.registerMcpServerDefinitionProvider("decide", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => definitions(sidecar.find("decide-mcp")),
    }),
  );
}

function definitions(command?: string): vscode.McpStdioServerDefinition[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!command) return [];
  return folders.map(({ name, uri }) => {
    const label = folders.length > 1 ? `Decision Sidecar (${name})` : "Decision Sidecar";
    return Object.assign(new vscode.McpStdioServerDefinition(label, command, []), { cwd: uri });
  });
}
