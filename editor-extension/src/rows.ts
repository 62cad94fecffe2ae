/** The rows of the sidebar's trees. */

import * as vscode from "vscode";
import type { Decision, Place, Target } from "./shapes";
import { headline } from "./words";

const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
const ICONS = { checked: "shield", guidance: "book", open: "law" };
export const WARNING = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));

/** A menu hands its row to the command, so a row is a Target. */
export interface Row extends Target {
  item: vscode.TreeItem;
  children?: Row[];
}

/** `key` tells it from the other groups of its project, so that it stays open or closed as the user left it. */
export function groupRow(uri: string, key: string, label: string, about: string, open: boolean, children: Row[]): Row {
  const item = new vscode.TreeItem(label, open ? Expanded : Collapsed);
  return { uri, id: "", children, item: Object.assign(item, { id: `${uri} ${key}`, description: about }) };
}

export function decisionRow(uri: string, decision: Decision, context = ""): Row {
  const { broken, caveat, enforcement = "open", actions = [] } = decision;
  const id = decision.key ?? decision.id;
  const item = new vscode.TreeItem(headline(decision));
  item.tooltip = [headline(decision), decision.rationale, decision.reason].filter(Boolean).join("\n\n");
  item.iconPath = broken ? WARNING : new vscode.ThemeIcon(caveat ? "circle-slash" : ICONS[enforcement]);
  item.contextValue = ["decision", ...actions, context].join(" ");
  item.command = { title: "Open", command: "decide.open", arguments: [{ uri, id }] };
  return { uri, id, item };
}

export function placeRow(uri: string, place: Place & { id: string }, text: string, icon: vscode.ThemeIcon): Row {
  const where = `${place.path}:${place.line}`;
  const item = new vscode.TreeItem(`${place.id}: ${where.split("/").at(-1)}`);
  const command = { title: "Open", command: "decide.openPlace", arguments: [{ ...place, uri }] };
  Object.assign(item, { description: text, tooltip: `${where}\n\n${text}`, iconPath: icon, command });
  return { uri, id: place.id, item };
}

export function commandRow(uri: string, label: string, command: string, argument: object = { uri }): Row {
  const item = new vscode.TreeItem(label);
  return { uri, id: "", item: Object.assign(item, { command: { title: label, command, arguments: [argument] } }) };
}
