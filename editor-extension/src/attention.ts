/** The rows of the sidebar's Needs Attention. */

import * as vscode from "vscode";
import { commandRow, decisionRow, groupRow, placeRow, type Row, WARNING } from "./rows";
import type { Findings, Results, Waiver } from "./shapes";
import type { Sidecar } from "./sidecar";
import { count } from "./words";

const INFO = new vscode.ThemeIcon("info");
const COMMENT = new vscode.ThemeIcon("comment");

export async function attention(sidecar: Sidecar, uri: string): Promise<Row[]> {
  const [found, waivers, waiting] = await Promise.all([
    sidecar.peek<Findings>("findings", { uri }),
    sidecar.peek<{ results: Waiver[] }>("waivers", { uri }),
    sidecar.peek<Results>("waiting", { uri }),
  ]);

  function group(label: string, tooltip: string, rows?: Row[], size = rows?.length): Row {
    const about = size?.toLocaleString() ?? "unknown: see the Decisions output";
    const row = groupRow(uri, label, label, about, false, rows ?? []);
    row.item.tooltip = tooltip;
    if (!size) row.item.collapsibleState = vscode.TreeItemCollapsibleState.None;
    return row;
  }

  function findings(label: string, tooltip: string, isAdvice: boolean, size?: number): Row {
    const rows = found?.findings
      .filter(({ severity }) => (severity === "info") === isAdvice)
      .map((one) => placeRow(uri, one, one.message, isAdvice ? INFO : WARNING));
    if (rows && size && size > rows.length) rows.push(commandRow(uri, "List them all…", "decide.check"));
    return group(label, tooltip, rows, size);
  }

  const waived = waivers?.results.map((one) =>
    placeRow(uri, one, one.stale ? `stale · ${one.reason}` : one.reason, one.stale ? WARNING : COMMENT),
  );
  const toReview = waiting?.results.map((one) => decisionRow(uri, one, "waiting"));
  const notices = (found?.notices ?? []).map((text) => commandRow(uri, text, "decide.tell", { text }));
  const unchecked = group("Not checked", "What the count of violations leaves out.", notices);
  unchecked.item.description = count(notices.length, "reason");
  return [
    findings(
      "Violations",
      "Code that breaks a decision, and would fail CI.",
      false,
      found && found.total - found.advice,
    ),
    found?.advice ? findings("Advice", "Findings that fail nothing.", true, found.advice) : [],
    notices.length ? unchecked : [],
    group("Waivers", "Comments that excuse a violation.", waived),
    group("To review", "Proposed, recorded by an agent, or newer than the last commit. ADRs are left out.", toReview),
  ].flat();
}
