/**
 * Keeping hints clickable. VS Code forgets the arguments of a hint's command once it has newer hints, yet goes on
 * showing the old one if the pointer was on it. So each hint gets a command that needs no arguments.
 */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

const registered = new Map<string, string>();

export const lastingHints: Middleware = {
  async provideInlayHints(document, range, token, next) {
    const hints = await next(document, range, token);
    for (const part of hints?.flatMap(({ label }) => (typeof label === "string" ? [] : label)) ?? []) {
      if (part.command) part.command = withoutArguments(part.command);
    }
    return hints;
  },
};

function withoutArguments({ title, command, arguments: given = [] }: vscode.Command): vscode.Command {
  const key = JSON.stringify([command, given]);
  let name = registered.get(key);
  if (!name) {
    name = `decide.hint${registered.size}`;
    vscode.commands.registerCommand(name, () => vscode.commands.executeCommand(command, ...given));
    registered.set(key, name);
  }
  return { title, command: name };
}
