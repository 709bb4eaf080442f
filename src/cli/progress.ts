import { isTerminal } from "./streams.js";

export interface Progress {
  update?: (done: number, total: number) => void;
  stop: () => void;
}

const QUIET_MILLISECONDS = 300;

/** A bar on standard error, if that is a terminal and the run turns out to take a while. */
export async function startProgress(): Promise<Progress> {
  if (!isTerminal(process.stderr)) return { stop() {} };

  const { default: cliProgress } = await import("cli-progress");
  const bar = new cliProgress.SingleBar(
    // Line wrapping is left alone, so that Ctrl-C cannot leave the terminal without it.
    {
      format: "Checking {bar} {value}/{total}",
      barsize: 30,
      clearOnComplete: true,
      linewrap: true,
      stream: process.stderr,
    },
    cliProgress.Presets.shades_classic,
  );
  const started = performance.now();
  return {
    update(done, total) {
      if (bar.isActive) bar.update(done);
      else if (done < total && performance.now() - started > QUIET_MILLISECONDS) bar.start(total, done);
    },
    stop: () => bar.stop(),
  };
}
