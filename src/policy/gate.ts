import { weaklyRemember } from "../core/collections.js";
import type { Finding, Place } from "../core/finding.js";
import type { Recorder } from "../core/recorder.js";
import { stringAt } from "../core/value.js";
import { countOf, formatNumber } from "../core/words.js";
import type { Node } from "../rego/resolve/ir.js";
import { deny, excepted, ruleCutShort, warn } from "./checks.js";
import { COMBINED } from "./documents.js";
import type { PolicyInput } from "./documents.js";
import { CutShort, embeddedEngine } from "./engine.js";
import type { Answer, Engine, Question } from "./engine.js";
import type { EntryRule, Namespace } from "./entry-rules.js";
import { placeOf, PolicyFault } from "./fault.js";
import type { LoadedPolicy } from "./load.js";
import { opaEngine } from "./opa/engine.js";
import { Remarks } from "./remarks.js";
import { placeOfResult, resultsOf, suffixesIn } from "./results.js";
import type { RuleResult } from "./results.js";

export interface Case extends PolicyInput {
  namespaces: readonly Namespace[];
}

/** What one namespace said of one input, for conftest's counts. */
export interface NamespaceResult {
  namespace: string;
  successes: number;
  results: { rule: EntryRule; result: RuleResult; finding: Finding }[];
  excepted: EntryRule[];
}

const CHECK_ID = /^[a-z\d]+(?:-[a-z\d]+)*\/[a-z\d]+(?:-[a-z\d]+)*$/;

/** Runs entry rules by conftest's conventions, and turns what they give into findings. */
export class Gate {
  readonly #engine: Engine;
  readonly #remarks = new Remarks();

  constructor(policy: LoadedPolicy, onPrint?: (line: string) => void) {
    const listeners = { onPrint, onBuiltinError: this.#remarks.builtinFailed };
    this.#engine = policy.compiled
      ? embeddedEngine(policy.compiled, policy.source, listeners)
      : opaEngine(policy, listeners);
  }

  judge(cases: Iterable<Case>, out: Recorder, onResult?: (file: string, result: NamespaceResult) => void): void {
    const faults = new Faults();
    for (const [{ at, file, namespaces }, answers] of this.#engine(toQuestions(cases))) {
      let next = 0;
      for (const namespace of namespaces) {
        const own = answers.slice(next, (next += namespace.needed.length));
        const result = this.#read(namespace, own, { at, out, faults });
        onResult?.(file, result);
      }
    }
    for (const fault of faults.each()) fault.recordIn(out);
    this.#remarks.drainInto(out);
  }

  #read(
    namespace: Namespace,
    answers: readonly Answer[],
    { at, out, faults }: { at?: Place; out: Recorder; faults: Faults },
  ): NamespaceResult {
    const exception = valueOf(answers[namespace.rules.length]);
    if (exception instanceof PolicyFault) faults.add(exception, at);
    const suffixes = exception instanceof PolicyFault ? [] : suffixesIn(exception);
    this.#remarks.exceptionsUsed(namespace, suffixes);

    const said: NamespaceResult = { namespace: namespace.name, successes: 0, results: [], excepted: [] };
    let quiet = 0;
    let definitions = 0;
    let index = 0;
    for (const rule of namespace.rules) {
      const given = answers[index++];
      const answer = valueOf(given);
      const results = answer instanceof PolicyFault ? [answer] : resultsOf(rule, answer);
      if (!(answer instanceof PolicyFault)) {
        out.ran.add(rule.query);
        definitions += rule.definitions;
      }
      if (suffixes.includes(rule.suffix) && !(answer instanceof PolicyFault)) {
        said.excepted.push(rule);
        const message = `an exception switched ${rule.query} off, and hid ${countOf(results.length, "result")}`;
        out.note(excepted, { message, at, rule: rule.query });
        continue;
      }
      if (given instanceof CutShort && !rule.isWarning) faults.add(cutShortFault(rule, given), at);
      else if (results.length === 0) quiet++;
      for (const result of results) {
        if (result instanceof PolicyFault) faults.add(result, at);
        else said.results.push({ rule, result, finding: record(rule, result, at, out) });
      }
    }
    said.successes = Math.max(quiet, definitions - said.results.length - said.excepted.length);
    return said;
  }
}

function valueOf(answer: Answer): Exclude<Answer, CutShort> {
  return answer instanceof CutShort ? answer.value : answer;
}

function cutShortFault({ query }: EntryRule, { failure }: CutShort): PolicyFault {
  return new PolicyFault(ruleCutShort, `${query} was cut short by ${failure.reason}`, placeOf(failure.site));
}

const rulesOf = weaklyRemember((namespaces: readonly Namespace[]): Node[] =>
  namespaces.flatMap(({ needed }) => needed),
);

function* toQuestions(cases: Iterable<Case>): Generator<Question & Omit<Case, "value">> {
  for (const { value, at, namespaces } of cases) {
    yield { input: value, at, namespaces, file: at?.file ?? COMBINED, rules: rulesOf(namespaces) };
  }
}

function record(rule: EntryRule, result: RuleResult, at: Place | undefined, out: Recorder): Finding {
  const { message, metadata } = result;
  const usual = rule.isWarning ? warn : deny;
  const id = stringAt(metadata, "check");
  return out.note(CHECK_ID.test(id) ? { ...usual, id } : usual, {
    message,
    isVerbatim: true,
    at: placeOfResult(result, at),
    remedy: stringAt(metadata, "remedy") || undefined,
    rule: rule.query,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
  });
}

/** A broken rule breaks on many documents. It is named once, with the first of them. */
class Faults {
  readonly #byReason = new Map<
    string,
    { fault: PolicyFault; first: string | undefined; last?: Place; count: number }
  >();

  add(fault: PolicyFault, at: Place | undefined): void {
    const key = `${fault.message} ${fault.at?.file} ${fault.at?.locate?.()?.line}`;
    const entry = this.#byReason.get(key) ?? { fault, first: at && describePlace(at), count: 0 };
    this.#byReason.set(key, entry);
    if (entry.last !== at) entry.count++;
    entry.last = at;
  }

  each(): PolicyFault[] {
    return [...this.#byReason.values()].map(({ fault, first, count }) => {
      const extent =
        first === undefined ? "" : `, for ${first}${count > 1 ? ` and ${formatNumber(count - 1)} more` : ""}`;
      return new PolicyFault(fault.check, fault.message + extent, fault.at);
    });
  }
}

function describePlace({ file, locate }: Place): string {
  const line = locate?.()?.line;
  return `${file === "-" ? "<stdin>" : file}${line === undefined ? "" : `:${line}`}`;
}
