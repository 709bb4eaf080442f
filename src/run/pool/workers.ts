import { Worker } from "node:worker_threads";
import { errorMessage } from "../../core/errors.js";
import type { Guards } from "../../host/read-guard.js";
import type { Batch } from "./batches.js";
import type { Settings, Step } from "./judge.js";

export interface WorkerInput {
  batches: Batch[];
  claimed: Int32Array;
  settings: Settings;
  guards: Guards;
}

/** The worker threads of one run. */
export class Workers {
  failure: string | undefined;
  readonly #threads: Worker[] = [];
  readonly #exits: Promise<unknown>[] = [];

  constructor(
    private readonly url: URL,
    private readonly input: WorkerInput,
    private readonly onStep: (step: Step) => void,
  ) {}

  growTo(size: number): void {
    while (this.#threads.length + 1 <= size) {
      const worker = new Worker(this.url, { workerData: this.input });
      worker.on("message", this.onStep).on("error", (error) => (this.failure = errorMessage(error)));
      this.#threads.push(worker);
      this.#exits.push(new Promise((resolve) => worker.once("exit", resolve)));
    }
  }

  async finished(): Promise<void> {
    await Promise.all(this.#exits);
  }

  stop(): void {
    for (const worker of this.#threads) void worker.terminate();
  }
}
