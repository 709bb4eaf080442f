import { errorCode, UsageError } from "../core/errors.js";

/** Writes the result. A reader that has gone, such as `head`, changes neither the verdict nor the exit code. */
export function writeResult(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (!error || errorCode(error) === "EPIPE") resolve();
      else reject(new UsageError(`the result could not be written: ${error.message}`));
    });
  });
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

export function wantsColor(stream: NodeJS.WriteStream = process.stdout): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}

export function refuseTerminalInput(paths: readonly (string | undefined)[]): void {
  if (paths.includes("-") && process.stdin.isTTY)
    throw new UsageError("- reads standard input, but nothing is piped in");
}
