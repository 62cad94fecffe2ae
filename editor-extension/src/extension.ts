/** Wiring. The extension launches the sidecar and displays its answers; it decides nothing. */

import * as vscode from "vscode";
import * as browse from "./browse";
import * as edit from "./edit";
import { forbid } from "./forbid";
import { restoreGraphs, showGraph } from "./graph";
import { Here } from "./here";
import { registerMcpServers } from "./mcp";
import { DecisionPage } from "./page";
import * as record from "./record";
import type { Place } from "./shapes";
import { sidebar } from "./sidebar";
import { Sidecar } from "./sidecar";
import { statusBar } from "./status";
import { focusSettled, openInProject, report, tell } from "./ui";
import { check, enforce, importDecisions, setUpGemini, sync } from "./workspace";

type Command = (sidecar: Sidecar, argument: never) => Promise<void>;

let running: Sidecar | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const sidecar = new Sidecar(context);
  const here = new Here(sidecar);
  const page = new DecisionPage(sidecar, context);
  const commands: Record<string, Command> = {
    add: record.add,
    recordForSelection: record.recordForSelection,
    supersede: record.supersede,
    forbid,
    edit: (_, target) => page.edit(target),
    delete: edit.remove,
    accept: edit.accept,
    deprecate: edit.deprecate,
    activate: edit.activate,
    search: browse.search,
    forFile: browse.forFile,
    history: browse.history,
    open: (_, target) => page.open(target),
    openFile: (_, target) => page.openFile(target),
    graph: showGraph,
    openPlace: (_, { uri, path, line }: Place & { uri: string }) => openInProject(uri, path, line),
    tell: async (_, { text }: { text: string }) => tell(text),
    check,
    enforce,
    import: importDecisions,
    sync,
    setUpGemini,
    install: () => sidecar.install(),
    restart: () => sidecar.restart(),
  };
  context.subscriptions.push(
    here,
    page,
    restoreGraphs(sidecar, context),
    sidebar(sidecar, here),
    statusBar(here),
    registerMcpServers(sidecar),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`decide.${name}`, (argument: never) =>
        focusSettled()
          .then(() => command(sidecar, argument))
          .catch(report),
      ),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("decide.path")) void sidecar.restart();
      else if (change.affectsConfiguration("decide") || change.affectsConfiguration("editor.inlayHints"))
        void sidecar.sendSettings();
    }),
  );
  running = sidecar;
  void sidecar.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
