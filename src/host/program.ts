import { spawn, spawnSync } from "node:child_process";
import { errorCode } from "../core/errors.js";
import { unlessCancelled } from "./cleanup.js";

export interface RunOptions {
  timeoutSeconds: number;
  /** Receives what the program writes to its standard error. */
  onLog?: (text: string) => void;
  stdin?: string;
  env?: NodeJS.ProcessEnv;
}

/** `failure` completes "PROGRAM …". */
export type ProgramResult = { stdout: string; failure?: undefined } | { failure: string; status?: number };

const OUTPUT_LIMIT_MIB = 64;

/** Runs a program with an argument list, never through a shell. Anything but exit 0 is a failure. */
export function runProgram(
  program: string,
  args: readonly string[],
  { timeoutSeconds, onLog, stdin, env }: RunOptions,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env });
    const cancelCleanup = unlessCancelled(() => child.kill("SIGKILL"));
    // A program that fails early leaves its input unread.
    child.stdin.on("error", () => {}).end(stdin);
    const chunks: Buffer[] = [];
    let size = 0;

    const finish = (result: ProgramResult): void => {
      clearTimeout(timer);
      cancelCleanup();
      resolve(result);
    };
    const abandon = (failure: string): void => {
      child.kill("SIGKILL");
      // A child of the program may keep the pipes open, so do not wait for them to close.
      child.stdout.destroy();
      child.stderr.destroy();
      finish({ failure });
    };
    const timer = setTimeout(() => abandon(`did not finish within ${timeoutSeconds} s`), timeoutSeconds * 1000);

    child.stderr.setEncoding("utf8").on("data", (text: string) => onLog?.(text));
    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > OUTPUT_LIMIT_MIB * 1024 * 1024) abandon(`printed more than ${OUTPUT_LIMIT_MIB} MiB`);
    });
    child.on("error", (error) => finish({ failure: startFailure(error) }));
    child.on("close", (code, signal) => {
      if (code === 0) finish({ stdout: Buffer.concat(chunks).toString() });
      else
        finish(
          code === null
            ? { failure: `was ended by ${signal}` }
            : { failure: `exited with status ${code}`, status: code },
        );
    });
  });
}

export function startFailure(error: Error): string {
  const code = errorCode(error);
  if (code === "ENOENT") return "was not found";
  return code === "EACCES" ? "is not executable" : `could not be started: ${error.message}`;
}

export type FinishedProgram =
  | { status: number; stdout: string; stderr: string; failure?: undefined }
  | { failure: string };

/** For callers that cannot wait for a promise, and for programs that answer with their exit status. */
export function runProgramSync(
  program: string,
  args: readonly string[],
  { timeoutSeconds, stdin = "" }: { timeoutSeconds: number; stdin?: string },
): FinishedProgram {
  const { error, signal, status, stdout, stderr } = spawnSync(program, args, {
    input: stdin,
    encoding: "utf8",
    timeout: Math.min(Math.ceil(timeoutSeconds * 1000), 2 ** 31 - 1),
    killSignal: "SIGKILL",
    maxBuffer: OUTPUT_LIMIT_MIB * 1024 * 1024,
  });
  const code = errorCode(error);
  if (code === "ETIMEDOUT") return { failure: `did not finish within ${timeoutSeconds} s` };
  if (code === "ENOBUFS") return { failure: `printed more than ${OUTPUT_LIMIT_MIB} MiB` };
  // A program that fails early leaves its input unread.
  if (error && code !== "EPIPE") return { failure: startFailure(error) };
  return status === null ? { failure: `was ended by ${signal}` } : { status, stdout, stderr };
}
