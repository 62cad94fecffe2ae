/** Commands that change a decision's standing, and what is said after any write. */

import * as vscode from "vscode";
import { target } from "./pick";
import type { Summary, Target, Written } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, offer, tell } from "./ui";

export async function deprecate(sidecar: Sidecar, given?: Target): Promise<void> {
  await write(sidecar, "update", await target(sidecar, given, "deprecate"), { status: "deprecated" });
}

export async function activate(sidecar: Sidecar, given?: Target): Promise<void> {
  await write(sidecar, "update", await target(sidecar, given, "activate"), { status: "active" });
}

export async function remove(sidecar: Sidecar, given?: Target): Promise<void> {
  const which = await target(sidecar, given, "delete");
  const { summary } = await busy("Deleting the decision", sidecar.ask<Summary>("delete", { ...which }));
  offer(summary, { Undo: () => write(sidecar, "restore", which) });
}

export async function accept(sidecar: Sidecar, { uri, id }: Target): Promise<void> {
  tell((await busy("Accepting the decision", sidecar.ask<Summary>("accept", { uri, id }))).summary);
}

export async function write(sidecar: Sidecar, name: string, { uri, id }: Target, fields: object = {}): Promise<void> {
  announce(sidecar, await busy("Saving the decision", sidecar.ask<Written>(name, { uri, id, ...fields })));
}

export function announce(sidecar: Sidecar, { summary, root, decision, checks }: Written): void {
  const which = { uri: root, id: decision?.change_id ?? "" };
  offer(summary, {
    ...(checks?.some((check) => check.derived) && {
      "Confirm the Check": () => write(sidecar, "confirmChecks", which),
    }),
    Open: () => vscode.commands.executeCommand("decide.open", which),
  });
}
