/** The extension's own copy of the sidecar, installed from the wheel that it carries. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { findProgram, program } from "./executable";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_USABLE = "import sys, venv, ensurepip; sys.exit(sys.version_info < (3, 11))";
const STARTS = "import sidecar.lsp.features, sidecar.lsp.operations, lancedb";
const MOST_CAUSE_CHARACTERS = 400;

export class PrivateInstall {
  /** The folder of its programs. It never moves, so that what agents were told stays true. */
  readonly programs: string;
  /** Holds `decide` and its fellows, for terminals. Among the programs are also a `python` and a `pip`. */
  readonly commands: string;
  private readonly storage: string;
  private readonly environment: string;
  private readonly carried: string;
  /** Holds the digest of the wheel that is installed. It is empty while an upgrade is under way. */
  private readonly receipt: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.environment = join(this.storage, "sidecar");
    this.programs = join(this.environment, process.platform === "win32" ? "Scripts" : "bin");
    this.commands = join(this.environment, "commands");
    this.carried = join(context.extensionPath, "dist");
    this.receipt = join(this.storage, "installed");
  }

  get exists(): boolean {
    return existsSync(this.receipt);
  }

  /** An upgrade of the system's Python can leave the environment without one. */
  get isCurrent(): boolean {
    return this.exists && readFileSync(this.receipt, "utf8") === this.digest && existsSync(this.python);
  }

  private get python(): string {
    return join(this.programs, program("python"));
  }

  private get wheel(): string {
    const name = readdirSync(this.carried).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension carries no sidecar.");
    return join(this.carried, name);
  }

  private get digest(): string {
    return createHash("sha256").update(readFileSync(this.wheel)).digest("hex");
  }

  /** With `repair`, a copy that is current but doesn't start is made again. */
  async run(repair: boolean): Promise<void> {
    const title = `${this.exists ? "Upgrading" : "Installing"} Decision Sidecar`;
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    await vscode.window.withProgress(options, async (progress, token) => {
      const stop = new AbortController();
      token.onCancellationRequested(() => stop.abort());
      const say = (message: string) => progress.report({ message });
      mkdirSync(this.storage, { recursive: true });
      try {
        await alone(join(this.storage, "installing"), stop.signal, async () => {
          if (repair && this.isCurrent && !(await this.succeeds(this.python, STARTS, stop.signal)))
            rmSync(this.receipt);
          if (!this.isCurrent) await this.install(say, stop.signal);
        });
      } catch (error) {
        throw token.isCancellationRequested ? new vscode.CancellationError() : error;
      }
    });
  }

  private async install(say: (message: string) => void, signal: AbortSignal): Promise<void> {
    const run = (command: string, ...words: string[]) => this.execute(command, words, say, signal);
    const uv = findProgram("uv");
    // One that uv made has no pip, so without uv it is made again.
    const isSound = this.exists && existsSync(this.python) && (uv || existsSync(join(this.programs, program("pip"))));
    if (this.exists) writeFileSync(this.receipt, "");
    if (!isSound) {
      say("making a Python environment");
      rmSync(this.environment, { recursive: true, force: true });
      if (uv) await run(uv, "venv", "--no-project", "--python", ">=3.11", this.environment);
      else await run(await this.findPython(signal), "-I", "-m", "venv", this.environment);
    }
    const pip = (...words: string[]) =>
      uv
        ? run(uv, "pip", "install", "--python", this.python, ...words)
        : run(this.python, "-I", "-m", "pip", "install", "--no-compile", "--no-input", ...words);
    // A new build may have the version of the old one.
    if (isSound) await pip("--force-reinstall", "--no-deps", this.wheel);
    // Copied here, because uv splits this one path at its spaces.
    writeFileSync(join(this.storage, "constraints.txt"), readFileSync(join(this.carried, "constraints.txt")));
    await pip("--constraint", "constraints.txt", this.wheel);
    mkdirSync(this.commands, { recursive: true });
    for (const name of readdirSync(this.programs).filter((one) => one.startsWith("decide"))) {
      copyFileSync(join(this.programs, name), join(this.commands, name));
    }
    writeFileSync(this.receipt, this.digest);
  }

  private async findPython(signal: AbortSignal): Promise<string> {
    for (const python of PYTHONS.flatMap((name) => findProgram(name) ?? [])) {
      if (await this.succeeds(python, IS_USABLE, signal)) return python;
    }
    throw new Error("It needs uv, or Python 3.11 or later with its venv module. Install either, and try again.");
  }

  private async succeeds(python: string, code: string, signal: AbortSignal): Promise<boolean> {
    const ran = this.execute(python, ["-I", "-c", code], () => {}, signal);
    const works = await ran.then(() => true).catch(() => false);
    signal.throwIfAborted();
    return works;
  }

  /** It runs in our own folder, so that no file of a repository can configure it. */
  private execute(command: string, words: string[], say: (message: string) => void, signal: AbortSignal) {
    this.log.info([command, ...words].join(" "));
    return new Promise<void>((resolve, reject) => {
      const options = { cwd: this.storage, signal, windowsHide: true, maxBuffer: 2 ** 26 };
      const child = execFile(command, words, options, (error, _, complaints) =>
        error ? reject(new Error(cause(complaints) || error.message)) : resolve(),
      );
      for (const stream of [child.stdout, child.stderr]) {
        stream?.on("data", (text: string) => {
          this.log.info(text.trimEnd());
          const step = /^\s*(Collecting|Downloading|Installing) ([a-z]\w*(?:-[a-z]\w*)*(?: packages)?)/im.exec(text);
          if (step) say(`${step[1]?.toLowerCase()} ${step[2]}`);
        });
      }
    });
  }
}

/** pip may end with a notice about itself, and uv with a hint or the tail of a sentence. */
function cause(complaints: string): string {
  const lines = complaints.split("\n").filter((line) => !/^\s*\[notice\]/.test(line));
  const first = lines.findIndex((line) => /^\s*(error\b|×)/i.test(line));
  const unreachable = /Retrying \(Retry|Could not fetch URL/.test(complaints)
    ? "The package index can't be reached. "
    : "";
  const text = (first < 0 ? lines.filter((line) => line.trim()).slice(-1) : lines.slice(first)).join(" ");
  const said = text.replace(/\(from versions: [^)]*\)|[×╰├─▶│]/g, "").replace(/\s+/g, " ");
  return (unreachable + said.trim()).slice(0, MOST_CAUSE_CHARACTERS);
}

/** Every open window finds the same upgrade to do. The lock names its process, so a crash doesn't leave it held. */
async function alone(lock: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  while (!take(lock)) await sleep(500, undefined, { signal });
  await work().finally(() => rmSync(lock, { force: true }));
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(readFileSync(lock, "utf8")) || Number.NaN, 0);
  } catch {
    rmSync(lock, { force: true });
  }
  return false;
}
