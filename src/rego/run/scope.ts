import type { Builtin, Host } from "../builtins/builtin.js";
import type { Site } from "../error.js";
import { RegoError } from "../error.js";
import type { Callee, Node } from "../resolve/ir.js";
import { withPath } from "../values/objects.js";
import type { Value } from "../values/value.js";
import type { Draft } from "./draft.js";

/** What holds for one evaluation, whatever `with` does. */
export interface Evaluation {
  host: Host;
  strictBuiltinErrors: boolean;
  /** Results that must not change while it lasts, such as the time. */
  fixed?: Map<string, Value>;
  /** The first built-in that failed, unless a `not` or a rule that has a value all the same has dealt with it. */
  unhandled: Failure | undefined;
  /** How many have failed, dealt with or not. */
  failures: number;
}

export interface Failure {
  reason: string;
  site: Site;
}

/** A result, with what failed on the way to it. Whoever uses it again depends on that failure too. */
export interface Computed<Result> {
  value: Result;
  unhandled: Failure | undefined;
}

/** Computes a result apart from what has failed so far. */
export function computeApart<Result>(evaluation: Evaluation, compute: () => Result): Computed<Result> {
  const earlier = evaluation.unhandled;
  evaluation.unhandled = undefined;
  const computed = { value: compute(), unhandled: evaluation.unhandled };
  evaluation.unhandled = earlier;
  return computed;
}

export function useComputed<Result>(evaluation: Evaluation, { value, unhandled }: Computed<Result>): Result {
  evaluation.unhandled ??= unhandled;
  return value;
}

/** What has been computed so far, by the id of its node. */
export class Cache {
  /** A rule that is undefined has an entry too. */
  readonly documents: (Computed<Value | undefined> | undefined)[] = [];
  readonly drafts: (Computed<Draft> | undefined)[] = [];
  /** What a function gave for each text. */
  readonly calls: (Map<string, Value | undefined> | undefined)[] = [];
}

export type Mock = { result: Value } | { by: Callee };

/** `input`, `data` and the functions, as an expression sees them. Each `with` makes a new one. */
export class Scope {
  /** Rules and packages that `with` has hidden behind stored data. */
  hidden: ReadonlySet<Node> | undefined;
  mocks: ReadonlyMap<Builtin | Node, Mock> | undefined;
  #ofThisInput: Cache | undefined;

  constructor(
    readonly evaluation: Evaluation,
    public input: Value | undefined,
    public data: Value,
    /** For the rules that are the same for any input. Many evaluations may share it. */
    private ofAnyInput: Cache,
    readonly outer?: Scope,
  ) {
    this.hidden = outer?.hidden;
    this.mocks = outer?.mocks;
  }

  cacheFor(node: Node): Cache {
    return node.varies ? (this.#ofThisInput ??= new Cache()) : this.ofAnyInput;
  }

  /** The methods below may change it, until it is first used. */
  inner(): Scope {
    return new Scope(this.evaluation, this.input, this.data, this.ofAnyInput, this);
  }

  replaceInput(path: readonly Value[], value: Value, site: Site): void {
    if (path.some((key) => typeof key !== "string"))
      throw new RegoError("eval_conflict_error", "with can only replace keys of input that are strings", site);
    this.input = withPath(this.input, path, value);
  }

  replaceData(path: readonly Value[], value: Value, node: Node | undefined): void {
    this.data = withPath(this.data, path, value);
    if (node) this.hidden = new Set(this.hidden).add(node);
    this.ofAnyInput = new Cache();
  }

  replaceFunction(callee: Callee, mock: Mock): void {
    this.mocks = new Map(this.mocks).set(identityOf(callee), mock);
    this.ofAnyInput = new Cache();
  }

  /** For the body of a replacement function, in which every name means its original. */
  withoutMocks(): Scope {
    const scope = this.inner();
    scope.mocks = undefined;
    scope.ofAnyInput = new Cache();
    return scope;
  }
}

export function identityOf(callee: Callee): Builtin | Node {
  return callee.type === "builtin" ? callee.builtin : callee.node;
}
