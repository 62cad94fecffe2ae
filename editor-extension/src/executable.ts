/** Finding the sidecar. A workspace has no say in it: the setting is the machine's, and relative folders are skipped. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

const TOOL_FOLDERS = ["~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin"];

export function configuredPath(): string {
  return vscode.workspace.getConfiguration("decide").get("path", "").trim();
}

/** The extension's own copy, if there is one, comes before PATH: its version is sure to match. */
export function findSidecar(name: "decide-lsp" | "decide-mcp", ownCopy?: string): string | undefined {
  const setting = configuredPath();
  return setting
    ? findIn([setting, dirname(setting)], name)
    : (ownCopy && findIn([ownCopy], name)) || findProgram(name);
}

export function findProgram(name: string): string | undefined {
  const { PATH = "", UV_TOOL_BIN_DIR = "", PIPX_BIN_DIR = "", XDG_BIN_HOME = "" } = process.env;
  return findIn([...PATH.split(delimiter), UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, ...TOOL_FOLDERS], name);
}

export function program(name: string): string {
  return process.platform === "win32" ? `${name}.exe` : name;
}

function findIn(folders: string[], name: string): string | undefined {
  return folders
    .map((folder) => folder.replace(/^~(?=$|[\\/])/, homedir))
    .filter(isAbsolute)
    .map((folder) => join(folder, program(name)))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
