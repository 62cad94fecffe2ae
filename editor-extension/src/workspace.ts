/** Commands about a whole project. */

import * as vscode from "vscode";
import { currentProject, openProjects } from "./projects";
import type { Findings, Summary, Target } from "./shapes";
import type { Sidecar } from "./sidecar";
import { busy, chosen, input, tell, unlinked } from "./ui";
import { count } from "./words";

const OPEN_CHAT = "workbench.action.chat.open";

/** The sidecar lists the findings among the problems, and keeps them there until they are fixed. */
export async function check(sidecar: Sidecar): Promise<void> {
  const asked = (await openProjects(sidecar)).map(async (project) => ({
    ...(await sidecar.ask<Findings>("check", { uri: project.root })),
    ...project,
  }));
  const reports = await busy("Checking the workspace", Promise.all(asked));
  const sentences = reports.flatMap(({ project, total, files, notices }) => [
    total ? `${count(total, "finding")} in ${count(files, "file")} of ${project}.` : `No findings in ${project}.`,
    ...notices,
  ]);
  tell(sentences.join(" "));
  if (reports.some(({ total }) => total)) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
}

/** The prompt is left in the chat's input, for the user to choose a model and send. */
export async function enforce(sidecar: Sidecar, given?: Partial<Target>): Promise<void> {
  const { root, project } = await currentProject(sidecar, given);
  // The button in the sidebar's title is for the whole project, but VS Code hands it the row that has the focus.
  const id = given && "item" in given ? undefined : given?.id;
  const { prompt } = await busy(
    "Preparing the prompt",
    sidecar.ask<{ prompt: string }>("enforcePrompt", { uri: root, id }),
  );
  const query = `The project is ${project}, in ${vscode.Uri.parse(root).fsPath}.\n\n${prompt}`;
  const isOff = vscode.workspace.getConfiguration("chat").get("disableAIFeatures");
  if (!isOff && (await vscode.commands.getCommands()).includes(OPEN_CHAT)) {
    await vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true, mode: "agent" });
  } else {
    await vscode.env.clipboard.writeText(query);
    tell("This editor has no chat to hand the prompt to, so it is on the clipboard. Paste it to your coding agent.");
  }
}

export async function sync(sidecar: Sidecar, given?: { uri?: string }): Promise<void> {
  const { root: uri, project } = await currentProject(sidecar, given);
  tell(`${project}: ${(await busy("Syncing decisions", sidecar.ask<Summary>("sync", { uri }))).summary}`);
}

export async function importDecisions(sidecar: Sidecar): Promise<void> {
  const { root: uri, project } = await currentProject(sidecar);
  const [file] = chosen(
    await vscode.window.showOpenDialog({ title: `Import Decisions into ${project}`, openLabel: "Import" }),
  );
  const request = { uri, path: file?.fsPath };
  const trial = await busy(
    "Reading the file",
    sidecar.ask<Summary & { skipped?: string[] }>("import", { ...request, dryRun: true }),
  );
  const options = { modal: true, detail: skipped(trial.skipped ?? []) };
  chosen(await vscode.window.showInformationMessage(unlinked(trial.summary), options, "Import"));
  tell((await busy("Importing decisions", sidecar.ask<Summary>("import", request))).summary);
}

function skipped(reasons: string[]): string | undefined {
  return reasons.length
    ? [`${reasons.length.toLocaleString()} skipped:`, ...reasons.slice(0, 5)].join("\n")
    : undefined;
}

export async function setUpGemini(sidecar: Sidecar): Promise<void> {
  const { root: uri } = await currentProject(sidecar);
  const prompt =
    "Your Gemini API key. Decisions, and searches outside the editor, will be sent to Google. Code never is.";
  const key = await input({ title: "Set Up Gemini Key", prompt, password: true }, true);
  tell((await busy("Checking the key", sidecar.ask<Summary>("setUp", { uri, key }))).summary);
}
