/** The sidebar: this file's decisions, what needs attention, and every decision by source and enforcement. */

import * as vscode from "vscode";
import { attention } from "./attention";
import type { Here } from "./here";
import { openProjects } from "./projects";
import { commandRow, decisionRow, groupRow, type Row } from "./rows";
import type { Results } from "./shapes";
import type { Sidecar } from "./sidecar";
import { tree } from "./tree";

const SETTLE_MILLISECONDS = 700;
const WRITES_MILLISECONDS = 2000;
const FEW = 12;
const ENFORCEMENT: Record<string, string> = {
  checked: "Checked",
  open: "No check yet",
  guidance: "Guidance only",
  out: "Not in force",
};

interface Group {
  source: string;
  enforcement: string;
  size: number;
}

export function sidebar(sidecar: Sidecar, here: Here): vscode.Disposable {
  const decisionsChanged = new vscode.EventEmitter<void>();
  const codeChanged = new vscode.EventEmitter<void>();
  let root: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  const codeSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => codeChanged.fire(), SETTLE_MILLISECONDS);
  };
  return vscode.Disposable.from(
    tree("decide.file", here.onDidChange, async () => here.decisions.map((one) => decisionRow(here.fileRoot, one))),
    tree("decide.attention", codeChanged.event, () => byProject(sidecar, attention)),
    tree("decide.all", decisionsChanged.event, () => byProject(sidecar, sources)),
    decisionsChanged.event(codeSoon),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (uris.filter(haveOursChanged).length) codeSoon();
    }),
    onWrites(() => codeChanged.fire()),
    sidecar.onDidChange(() => decisionsChanged.fire()),
    here.onDidChange(() => {
      if (root !== here.project?.root) decisionsChanged.fire();
      root = here.project?.root;
    }),
  );
}

/** An agent writes to files that are not open. A build may never pause, so this doesn't wait for quiet. */
function onWrites(listener: () => void): vscode.Disposable {
  const files = vscode.workspace.createFileSystemWatcher("**");
  let isDue = false;
  for (const event of [files.onDidCreate, files.onDidChange, files.onDidDelete]) {
    event(() => {
      if (isDue) return;
      isDue = true;
      setTimeout(() => {
        isDue = false;
        listener();
      }, WRITES_MILLISECONDS);
    });
  }
  return files;
}

const flagged = new Set<string>();

/** Other linters change a file's diagnostics too. */
function haveOursChanged(uri: vscode.Uri): boolean {
  const had = flagged.delete(uri.toString());
  const has = vscode.languages.getDiagnostics(uri).some(({ source }) => source === "decide");
  if (has) flagged.add(uri.toString());
  return had || has;
}

/** Groups are never nested: a busy VS Code loses the children of open rows that lie within other open rows. */
async function byProject(sidecar: Sidecar, groups: (sidecar: Sidecar, uri: string) => Promise<Row[]>): Promise<Row[]> {
  const projects = await openProjects(sidecar);
  const each = projects.map(async ({ root, project }) => {
    const rows = await groups(sidecar, root);
    for (const { item } of projects.length > 1 ? rows : []) item.label = `${project}: ${item.label}`;
    return rows;
  });
  return (await Promise.all(each)).flat();
}

async function sources(sidecar: Sidecar, uri: string): Promise<Row[]> {
  const { groups = [] } = (await sidecar.peek<{ groups: Group[] }>("groups", { uri })) ?? {};
  const longest = Math.max(...groups.map(({ enforcement, size }) => (enforcement === "out" ? 0 : size)));
  const rows = groups.map(async (group) => {
    const { source, enforcement, size } = group;
    const isOpen = enforcement !== "out" && (size <= FEW || size === longest);
    const label = ENFORCEMENT[enforcement] ?? enforcement;
    const about = `${size.toLocaleString()} · ${source}`;
    const row = groupRow(uri, `${source} ${label}`, label, about, isOpen, await inGroup(sidecar, uri, group));
    row.item.contextValue = `group-${enforcement}`;
    return row;
  });
  return Promise.all(rows);
}

async function inGroup(sidecar: Sidecar, uri: string, { source, enforcement, size }: Group): Promise<Row[]> {
  const { results = [] } = (await sidecar.peek<Results>("inGroup", { uri, source, enforcement })) ?? {};
  const rest = commandRow(uri, `Search the other ${(size - results.length).toLocaleString()}…`, "decide.search");
  return [...results.map((decision) => decisionRow(uri, decision)), ...(size > results.length ? [rest] : [])];
}
