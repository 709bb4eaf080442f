import { OnlyInV1, RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Expression, Name, Term } from "../syntax/ast.js";
import type { Body, Variable } from "./ir.js";

export type Declarer = "argument" | ":=" | "some" | "some … in" | "every";

interface Declaration {
  variable: Variable;
  by: Declarer;
  site: Site;
  isUsed: boolean;
}

interface Level {
  body: Body;
  declared: Map<string, Declaration>;
  /** Names that the body declares anywhere. They hide rules and imports from its first line on. */
  hiding: ReadonlySet<string>;
  /** Names that it has used without a declaration so far. */
  undeclared: Set<string>;
}

export interface Dialect {
  /** Whether `input` and `data` are no names for variables. */
  reservesRoots: boolean;
  /** Whether an unused argument or assigned variable is an error. */
  isStrict: boolean;
}

/** The variables of one clause, in bodies within bodies. */
export class Locals {
  slots = 0;
  readonly #levels: Level[] = [];
  /** A name that nothing declares is one variable throughout the clause. */
  readonly #implicit = new Map<string, Variable>();

  constructor(private readonly dialect: Dialect) {}

  /** Runs `fill` in a new scope, for the goals of `expressions`. */
  enter(site: Site, expressions: readonly Expression[], fill: (body: Body) => void): Body {
    const body: Body = {
      site,
      given: [],
      goals: [],
      results: [],
      variables: new Set(),
      nested: [],
      isHole: false,
      steps: [],
    };
    const level: Level = {
      body,
      declared: new Map(),
      hiding: new Set(expressions.flatMap(namesDeclaredBy)),
      undeclared: new Set(),
    };
    this.#levels.at(-1)?.body.nested.push(body);
    this.#levels.push(level);
    fill(body);
    this.#levels.pop();
    for (const [name, { by, site: declaredAt, isUsed }] of level.declared) {
      const mustBeUsed = by === "some" || by === "every" || this.dialect.isStrict;
      if (!isUsed && mustBeUsed) refuse(`the ${by === "argument" ? by : "variable"} ${name} is never used`, declaredAt);
    }
    return body;
  }

  get #level(): Level {
    const level = this.#levels.at(-1);
    if (!level) throw new Error("variables exist only in a body");
    return level;
  }

  fresh(name = ""): Variable {
    return this.#mention({ name, slot: this.slots++ });
  }

  declare({ name, site }: Name, by: Declarer, variable?: Variable): Variable {
    const { declared, undeclared } = this.#level;
    if (name === "_" && by !== "some") return variable ?? this.fresh(name);
    if (this.dialect.reservesRoots && (name === "input" || name === "data"))
      throw new OnlyInV1("rego_compile_error", `a variable cannot be named ${name}`, site);
    const earlier = declared.get(name);
    if (earlier?.by === by && (by === "argument" || (by === "some … in" && earlier.site.line === site.line))) {
      earlier.isUsed = true;
      return earlier.variable;
    }
    if (earlier)
      refuse(`${name} is declared already, by ${earlier.by === "argument" ? "the rule's head" : earlier.by}`, site);
    if (undeclared.has(name)) refuse(`${name} is used above the line that declares it`, site);

    const declaration = { variable: variable ?? { name, slot: this.slots++ }, by, site, isUsed: false };
    declared.set(name, declaration);
    return by === "some" ? declaration.variable : this.#mention(declaration.variable);
  }

  isDeclared(name: string): boolean {
    return this.#levels.some(({ declared }) => declared.has(name));
  }

  /** Whether the name stands for a variable here, even if a rule or an import has it too. */
  hides(name: string): boolean {
    return this.#levels.some(({ declared, hiding }) => declared.has(name) || hiding.has(name));
  }

  use(name: string): Variable {
    if (name === "_") return this.fresh(name);
    const declaration = this.#levels.findLast(({ declared }) => declared.has(name))?.declared.get(name);
    if (declaration) {
      declaration.isUsed = true;
      return this.#mention(declaration.variable);
    }
    const variable = this.#implicit.get(name) ?? { name, slot: this.slots++ };
    this.#implicit.set(name, variable);
    this.#level.undeclared.add(name);
    return this.#mention(variable);
  }

  #mention(variable: Variable): Variable {
    this.#level.body.variables.add(variable);
    return variable;
  }
}

function namesDeclaredBy({ condition }: Expression): string[] {
  if (condition.type === "assign") return namesIn(condition.left);
  if (condition.type === "declare") return condition.names.map(({ name }) => name);
  if (condition.type !== "some-in") return [];
  return [condition.value, ...(condition.key ? [condition.key] : [])].flatMap(namesIn);
}

function namesIn(pattern: Term): string[] {
  if (pattern.type === "name") return [pattern.name];
  if (pattern.type === "array") return pattern.items.flatMap(namesIn);
  return pattern.type === "object" ? pattern.entries.flatMap(([, value]) => namesIn(value)) : [];
}

function refuse(reason: string, site: Site): never {
  throw new RegoError("rego_compile_error", reason, site);
}
