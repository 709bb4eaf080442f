import { spawn } from "node:child_process";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { LookupError } from "../core/errors.js";
import { unlessCancelled } from "./cleanup.js";
import { startFailure } from "./program.js";

/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export interface Launch {
  program: string;
  args: readonly string[];
  env?: NodeJS.ProcessEnv;
}

const OUTPUT_LIMIT_MIB = 16;
const LONGEST_LOG = 4096;
const MILLISECONDS_TO_LEAVE = 2000;

/** A program that reads commands from its standard input, such as `sh -s`, and stays open between them. */
export class Shell {
  /** The end of what it wrote to its standard error. */
  log = "";
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  #output = "";
  #failure: string | undefined;
  #onChange = (): void => {};

  constructor({ program, args, env }: Launch, deadline: AbortSignal) {
    const child = (this.#child = spawn(program, args, { env }));
    const cancelCleanup = unlessCancelled(() => child.kill("SIGKILL"));
    const onDeadline = (): void => this.#abandon(`${program} did not finish within the time limit`);
    deadline.addEventListener("abort", onDeadline);
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => (this.log = (this.log + text).slice(-LONGEST_LOG)));
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.#output += text;
      if (this.#output.length > OUTPUT_LIMIT_MIB * 2 ** 20)
        this.#abandon(`${program} printed more than ${OUTPUT_LIMIT_MIB} MiB`);
      this.#onChange();
    });
    child.on("error", (error) => (this.#failure ??= `${program} ${startFailure(error)}`));
    this.#ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        this.#failure ??= `${program} ${code === null ? `was ended by ${signal}` : `exited with status ${code}`}`;
        deadline.removeEventListener("abort", onDeadline);
        cancelCleanup();
        this.#onChange();
        resolve();
      });
    });
  }

  /** Sends `commands`, and returns all that is printed before `marker`. Throws a `LookupError` if that never comes. */
  ask(commands: string, marker: string): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#onChange = () => {
        const end = this.#output.indexOf(marker);
        if (end >= 0) {
          resolve(this.#output.slice(0, end));
          this.#output = this.#output.slice(end + marker.length);
        } else if (this.#failure !== undefined) reject(new LookupError(this.#failure));
      };
      this.#child.stdin.write(commands);
      this.#onChange();
    });
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#abandon("it did not leave"), MILLISECONDS_TO_LEAVE);
    await this.#ended;
    clearTimeout(timer);
  }

  #abandon(failure: string): void {
    this.#failure ??= failure;
    this.#child.kill("SIGKILL");
    // A child of the program may keep the pipes open.
    this.#child.stdout.destroy();
    this.#child.stderr.destroy();
  }
}
