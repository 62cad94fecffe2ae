/** A view of the sidebar. */

import * as vscode from "vscode";
import type { Row } from "./rows";

/** The whole tree is loaded while it is in sight, and VS Code hears of it only if it has changed. */
export function tree(viewId: string, changed: vscode.Event<void>, load: () => Promise<Row[]>): vscode.Disposable {
  const loaded = new vscode.EventEmitter<void>();
  let rows: Row[] = [];
  let stale = true;
  let loading = false;
  const view = vscode.window.createTreeView<Row>(viewId, {
    treeDataProvider: {
      onDidChangeTreeData: loaded.event,
      getChildren: (parent) => (parent ? parent.children : rows),
      getTreeItem: (row) => row.item,
    },
  });
  view.message = "Loading…";

  async function update(): Promise<void> {
    if (loading || !stale || !view.visible) return;
    loading = true;
    stale = false;
    const fresh = await load().catch(() => []);
    loading = false;
    view.message = undefined;
    if (JSON.stringify(fresh) !== JSON.stringify(rows)) {
      rows = fresh;
      loaded.fire();
    }
    await update();
  }

  void update();
  return vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(update),
    changed(() => {
      stale = true;
      void update();
    }),
  );
}
