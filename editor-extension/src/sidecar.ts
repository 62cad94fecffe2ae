/** The one running language server, and the way to ask it for things. */

import { delimiter } from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { configuredPath, findSidecar } from "./executable";
import { lastingHints } from "./hints";
import { PrivateInstall } from "./install";
import { offer } from "./ui";

/** Tells the server to route its lenses, links and code actions to this extension's commands. */
const OWN_COMMANDS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { decideExtension: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** A login shell may set PATH anew, so it is added to again once the shell has started. */
const EVERY_SHELL = { applyAtProcessCreation: true, applyAtShellIntegration: true };

export class Sidecar {
  readonly log = vscode.window.createOutputChannel("Decisions", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when a decision, a branch or a setting changes, and when the server starts or stops. */
  readonly onDidChange = this.changed.event;
  private readonly restarted = new vscode.EventEmitter<void>();
  readonly onDidRestart = this.restarted.event;
  private client?: LanguageClient;
  private started: Promise<void> = Promise.resolve();
  private restartWaiting = false;

  private readonly ownCopy: PrivateInstall;
  private installWanted = false;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.ownCopy = new PrivateInstall(context, this.log);
  }

  find(name: "decide-lsp" | "decide-mcp"): string | undefined {
    return findSidecar(name, this.ownCopy.exists ? this.ownCopy.programs : undefined);
  }

  async install(): Promise<void> {
    if (configuredPath())
      throw new Error("The setting decide.path names a sidecar. Empty it to use the extension's own.");
    this.installWanted = true;
    await this.restart();
  }

  /** Restarts never overlap: any number asked for during one become one more. */
  restart(): Promise<void> {
    if (!this.restartWaiting) {
      this.restartWaiting = true;
      this.started = this.started.then(async () => {
        this.restartWaiting = false;
        await this.stop();
        await this.installIfDue();
        await this.start().catch((error) => {
          this.log.error(error);
          this.offerRemedy("Decision Sidecar could not start. The Decisions output says why.");
        });
        await vscode.commands.executeCommand("setContext", "decide.missing", !this.client?.isRunning());
        this.restarted.fire();
      });
    }
    return this.started;
  }

  private async installIfDue(): Promise<void> {
    const wanted = this.installWanted || (this.ownCopy.exists && !configuredPath());
    const wasAsked = this.installWanted;
    this.installWanted = false;
    try {
      if (wasAsked || (wanted && !this.ownCopy.isCurrent)) await this.ownCopy.run(wasAsked);
      if (wasAsked)
        offer("Decision Sidecar is installed.", { "Add Decision": () => vscode.commands.executeCommand("decide.add") });
    } catch (error) {
      if (error instanceof vscode.CancellationError) return;
      const choices = { "Try Again": () => this.install(), "Show Output": () => this.log.show() };
      offer(`Decision Sidecar could not be installed. ${(error as Error).message}`, choices, "warning");
    }
  }

  private compareVersions(command: string): void {
    const [found, own] = [
      this.client?.initializeResult?.serverInfo?.version,
      this.context.extension.packageJSON.version,
    ];
    if (found && found.localeCompare(own, "en", { numeric: true }) < 0) {
      this.offerRemedy(`${command} is version ${found}, and the extension needs ${own}.`);
    }
  }

  private offerRemedy(problem: string): void {
    this.log.warn(problem);
    const settings = {
      "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "decide.path"),
    };
    if (configuredPath()) offer(`${problem} The setting decide.path chooses the sidecar.`, settings, "warning");
    else
      offer(
        `${problem} The extension can install its own, which downloads Python packages.`,
        { Install: () => this.install() },
        "warning",
      );
  }

  private async start(): Promise<void> {
    const command = this.find("decide-lsp");
    const terminals = this.context.environmentVariableCollection;
    if (command?.startsWith(this.ownCopy.programs))
      terminals.append("PATH", delimiter + this.ownCopy.commands, EVERY_SHELL);
    else terminals.clear();
    if (!command) return this.offerRemedy("Decision Sidecar's decide-lsp was not found.");
    this.log.info(`Using ${command}`);
    this.client = new LanguageClient(
      "decide",
      "Decision Sidecar",
      { command },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        initializationOptions: settings,
        middleware: lastingHints,
        markdown: { isTrusted: { enabledCommands: ["decide.open"] } },
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    this.client.registerFeature(OWN_COMMANDS);
    this.client.onNotification("decide/changed", () => this.changed.fire());
    this.client.onDidChangeState(({ newState }) => newState !== State.Starting && this.changed.fire());
    await this.client.start();
    this.compareVersions(command);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.error(error));
  }

  async sendSettings(): Promise<void> {
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  /** Runs a command of the server. `uri` is any file or folder of the project. */
  async ask<T>(name: string, argument: { uri: string; [more: string]: unknown }, token?: vscode.CancellationToken) {
    await this.started;
    const { client } = this;
    if (!client?.isRunning()) {
      throw new Error('Decision Sidecar is not running. Run "Decisions: Install the Sidecar" or "Decisions: Restart".');
    }
    const params = { command: `decide.server.${name}`, arguments: [argument] };
    return new Promise<T>((resolve, reject) => {
      // The client never settles the requests of a server that it had to kill.
      const stopped = client.onDidChangeState(() => reject(new Error("Decision Sidecar stopped before it answered.")));
      client
        .sendRequest(ExecuteCommandRequest.type, params, token)
        .then(resolve, reject)
        .finally(() => stopped.dispose());
    });
  }

  /** For views that refresh by themselves: a failure is logged, and the view is empty. */
  async peek<T>(name: string, argument: { uri: string; [more: string]: unknown }): Promise<T | undefined> {
    try {
      return await this.ask<T>(name, argument);
    } catch (error) {
      this.log.warn(`${name}: ${error}`);
      return undefined;
    }
  }
}

function settings(): object {
  const { diagnostics, inlayHints, codeLens, inferred } = vscode.workspace.getConfiguration("decide");
  const hintLength = vscode.workspace.getConfiguration("editor.inlayHints").get("maximumLength", 0);
  return { diagnostics, inlayHints, codeLens, inferred, hintLength };
}
