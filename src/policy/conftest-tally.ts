import type { Finding } from "../core/finding.js";
import type { ValueMap } from "../core/value.js";
import { compareText } from "../core/words.js";
import type { NamespaceResult } from "./gate.js";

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
  readonly #results: { entry: ConftestResult; finding: Finding; message: ConftestMessage }[] = [];

  #last: { file: string; entry: ConftestResult } | undefined;

  #entryFor(file: string, namespace: string): ConftestResult {
    if (this.#last?.file === file && this.#last.entry.namespace === namespace) return this.#last.entry;
    const key = `${namespace}\n${file}`;
    const entry = this.#entries.get(key) ?? { filename: file === "-" ? "" : file, namespace, successes: 0 };
    this.#entries.set(key, entry);
    this.#last = { file, entry };
    return entry;
  }

  readonly add = (file: string, { namespace, successes, results, excepted }: NamespaceResult): void => {
    const entry = this.#entryFor(file, namespace);
    entry.successes += successes;
    for (const { rule, result, finding } of results) {
      const { loc, metadata } = result;
      const message = { msg: finding.message, ...(loc && { loc }), metadata: { ...metadata, query: rule.query } };
      this.#results.push({ entry, finding, message });
    }
    for (const { suffix } of excepted)
      (entry.exceptions ??= []).push({ msg: `data.${namespace}.exception[_][_] == "${suffix}"` });
  };

  /** `standing` gives a finding as the report has it. One that no longer counts is an exception. */
  results(standing = (finding: Finding): Finding | undefined => finding): ConftestResult[] {
    const lists = { error: "failures", warning: "warnings", info: "exceptions" } as const;
    for (const { entry, finding, message } of this.#results.splice(0))
      (entry[lists[standing(finding)?.severity ?? "info"]] ??= []).push(message);
    return [...this.#entries.values()].toSorted(
      (a, b) => compareText(a.filename, b.filename) || compareText(a.namespace, b.namespace),
    );
  }
}
