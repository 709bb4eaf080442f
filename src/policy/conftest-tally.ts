import type { ValueMap } from "../core/value.js";
import { compareText } from "../core/words.js";
import type { Hearing } from "./gate.js";

export interface ConftestMessage {
  msg: string;
  loc?: { file?: string; line?: number };
  metadata?: ValueMap;
}

/** One entry of conftest's JSON. A list that is empty is left out. */
export interface ConftestResult {
  filename: string;
  namespace: string;
  successes: number;
  skipped?: ConftestMessage[];
  warnings?: ConftestMessage[];
  failures?: ConftestMessage[];
  exceptions?: ConftestMessage[];
}

/** Pools the documents of each file, as conftest does. */
export class ConftestTally {
  readonly #entries = new Map<string, ConftestResult>();

  readonly add = (file: string, { namespace, successes, results, excepted }: Hearing): void => {
    const key = `${namespace}\n${file}`;
    const entry = this.#entries.get(key) ?? { filename: file === "-" ? "" : file, namespace, successes: 0 };
    this.#entries.set(key, entry);
    entry.successes += successes;
    for (const { rule, result, finding } of results) {
      const { loc, metadata } = result;
      (entry[rule.isWarning ? "warnings" : "failures"] ??= []).push({
        msg: finding.message,
        ...(loc && { loc }),
        metadata: { ...metadata, query: rule.query },
      });
    }
    for (const { suffix } of excepted)
      (entry.exceptions ??= []).push({ msg: `data.${namespace}.exception[_][_] == "${suffix}"` });
  };

  results(): ConftestResult[] {
    return [...this.#entries.values()].toSorted(
      (a, b) => compareText(a.filename, b.filename) || compareText(a.namespace, b.namespace),
    );
  }
}
