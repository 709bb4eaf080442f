import { setKey } from "../core/value.js";
import type { Host } from "./builtins/builtin.js";
import { admit, asExhausted, TimeLimit } from "./meter.js";
import { planClause } from "./plan/planner.js";
import { checkTypes } from "./plan/type-check.js";
import { lowerQuery } from "./resolve/clauses.js";
import { Globals } from "./resolve/globals.js";
import type { Surroundings } from "./resolve/globals.js";
import type { Clause, Definition, Lines, Node } from "./resolve/ir.js";
import type { RuleTree } from "./resolve/tree.js";
import { compileCollector } from "./run/compiler.js";
import { lookupData } from "./run/data.js";
import { Overlap } from "./run/overlap.js";
import { Program } from "./run/program.js";
import { compileRule } from "./run/rules.js";
import { Cache, computeApart, Scope } from "./run/scope.js";
import type { Computed } from "./run/scope.js";
import type { Body, Module, RegoVersion } from "./syntax/ast.js";
import { parseQuery, QUERY_FILE } from "./syntax/parse.js";
import type { Value } from "./values/value.js";

export const DEFAULT_TIMEOUT_SECONDS = 30;

export interface SessionOptions extends Host {
  data?: Value;
  /** A built-in that fails ends the evaluation, instead of making its call undefined. */
  strictBuiltinErrors?: boolean;
  /** For each input. The default is 30. */
  timeoutSeconds?: number;
}

/** The named variables of a query, in one solution. */
export type Bindings = Record<string, Value>;

/** A compiled policy. */
export class Policy {
  readonly tree: RuleTree;
  readonly #program: Program;

  constructor(
    readonly modules: readonly Module[],
    private readonly surroundings: Surroundings,
    /** Gets the lines that run. */
    readonly covered?: Set<Lines>,
  ) {
    this.tree = surroundings.tree;
    this.#program = new Program(this.tree, covered);
  }

  /** Whether any rule could see what is stored at or under this path of `data`. */
  mayRead(path: readonly Value[]): boolean {
    const clauses = this.tree.nodes.flatMap(({ definitions }) =>
      definitions.flatMap((definition) => definition.clauses),
    );
    return clauses.some(({ reads }) =>
      reads.some((read) => path.every((key, index) => read[index] === undefined || read[index] === key)),
    );
  }

  withCoverage(): Policy {
    return new Policy(this.modules, this.surroundings, new Set());
  }

  /** Rules that do not depend on the input are computed once in a session. */
  session({
    data = {},
    strictBuiltinErrors = false,
    timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
    ...host
  }: SessionOptions): Session {
    const ofAnyInput = new Cache();
    return (input) =>
      new Evaluator(
        this.#program,
        new Scope({ host, strictBuiltinErrors, unhandled: undefined, failures: 0 }, input, data, ofAnyInput),
        new TimeLimit(timeoutSeconds),
      );
  }

  /** `rewrite` may change the expressions before their names are resolved. */
  prepare(text: string, rewrite: (body: Body, globals: Globals) => Body = (body) => body): Query {
    const version: RegoVersion = this.modules.some((module) => module.version === "v0") ? "v0" : "v1";
    const globals = new Globals(
      { ...this.surroundings, isStrict: false },
      { version, packagePath: [], ruleNames: new Set(), imports: [] },
    );
    const clause = lowerQuery({ file: QUERY_FILE, line: 1, column: 1 }, rewrite(parseQuery(text), globals), globals);
    planClause(clause, this.tree);
    checkTypes(clause);
    return compileQuery(this.#program, clause);
  }
}

export type Session = (input: Value | undefined) => Evaluator;

export interface Query {
  run: (scope: Scope) => Bindings[];
  /** Whether it goes through a collection, and so may have several solutions. */
  iterates: boolean;
}

function compileQuery(program: Program, { body }: Clause): Query {
  const variables = [...body.variables].filter(({ name }) => name !== "" && name !== "_");
  const collect = compileCollector<Bindings[]>(program, body, (solutions, frame) => {
    const bindings: Bindings = {};
    for (const { name, slot } of variables) setKey(bindings, name, frame[slot] ?? null);
    admit(solutions.push(bindings));
    return false;
  });
  const run = (scope: Scope): Bindings[] => {
    const solutions: Bindings[] = [];
    collect(solutions, [], scope);
    return solutions;
  };
  return { run, iterates: body.steps.some(({ type }) => type === "each" || type === "each-key") };
}

/** Answers questions about one input. They share one time limit, and each rule is computed once for them all. */
export class Evaluator {
  constructor(
    private readonly program: Program,
    private readonly scope: Scope,
    private readonly limit: TimeLimit,
  ) {}

  solve(query: Query): Bindings[] {
    return this.#limited(() => query.run(this.scope));
  }

  valueOf(node: Node): Value | undefined {
    return this.#limited(() => lookupData(this.program, node.path, this.scope));
  }

  /** Also says whether a built-in that failed has cut the rule short, with nothing in the policy to handle that. */
  resultOf(node: Node): Computed<Value | undefined> {
    return computeApart(this.scope.evaluation, () => this.valueOf(node));
  }

  /** As if the rule had no other definition, which is how a test is run. */
  valueOfDefinition(node: Node, definition: Definition): Value | undefined {
    const { program, scope } = this;
    const rule = compileRule(program, node, [definition]);
    return this.#limited(() =>
      node.kind === "dynamic" ? Overlap.finish(program, node, rule.draft(scope), scope) : rule.value([], scope),
    );
  }

  #limited<Result>(work: () => Result): Result {
    try {
      return this.limit.enforce(work);
    } catch (error) {
      throw asExhausted(error)?.toRegoError() ?? error;
    }
  }
}
