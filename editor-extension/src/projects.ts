/** Which project a command is about. A tab from outside the open folders, such as a library's source, has no say. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Project } from "./shapes";
import type { Sidecar } from "./sidecar";
import { activeFile, label, oneOf } from "./ui";

export function isInWorkspace(uri: vscode.Uri): boolean {
  return !vscode.workspace.workspaceFolders?.length || !!vscode.workspace.getWorkspaceFolder(uri);
}

function ownFile(): vscode.Uri | undefined {
  const uri = activeFile()?.document.uri;
  return uri && isInWorkspace(uri) ? uri : undefined;
}

/** Each folder's project, and the active file's, which may be a repository within one. */
export async function openProjects(sidecar: Sidecar): Promise<Project[]> {
  const uris = [...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri), ownFile() ?? []].flat();
  if (!uris.length) throw new Error("Open a folder or a file first.");
  const projects = await Promise.all(uris.map((uri) => sidecar.ask<Project>("project", { uri: uri.toString() })));
  const distinct = [...new Map(projects.map((project) => [project.root, project])).values()];
  // Two checkouts of a repository have one name.
  return distinct.map(({ root, project }) => {
    const folder = basename(vscode.Uri.parse(root).fsPath);
    const isShared = distinct.some((other) => other.project === project && other.root !== root);
    return { root, project: isShared && folder !== project ? `${project} (${folder})` : project };
  });
}

/** It asks the sidecar, so a command fails here, before anything is typed, if that is down. */
export async function currentProject(sidecar: Sidecar, given?: { uri?: string }): Promise<Project> {
  const uri = given?.uri ?? ownFile()?.toString();
  if (uri) return sidecar.ask<Project>("project", { uri });
  const projects = await openProjects(sidecar);
  const rows = projects.map((one) => ({
    ...one,
    label: label(one.project),
    description: label(vscode.Uri.parse(one.root).fsPath),
  }));
  return oneOf(rows, { placeHolder: "Which project?" });
}
