import { unique } from "../core/collections.js";
import { compilePattern } from "../schema/re2.js";
import { CelError } from "./errors.js";
import { evaluatorOf } from "./evaluator.js";
import { syntaxError } from "./lexer.js";
import { ORDERED } from "./library/functions.js";
import { overloadsOf } from "./library/library.js";
import { patchTypeNamed } from "./library/patches.js";
import { constantPatternOf, dottedName, isConstant } from "./syntax.js";
import type { Expression, Node } from "./syntax.js";
import { applySignature, BOOL, DYN, formatType, INT, isLoose, join, listOf, mapOf, OPEN } from "./types.js";
import { optionalOf, typeNamed } from "./types.js";
import type { CelType } from "./types.js";
import { isTypeName, kindOf } from "./values.js";
import type { CelValue } from "./values.js";

export interface Declarations {
  variables: Readonly<Record<string, CelType>>;
  /** Refuses what a server of this release does not yet take in a new expression. */
  kubeMinor?: number;
  /** For a mutation, which may build `Object` and `JSONPatch` values. */
  hasPatchTypes?: boolean;
}

type Scope = ReadonlyMap<string, CelType>;

const OPTIONALS_SINCE = 28;
const TWO_NAMES_SINCE = 32;
const SORT_BY_SINCE = 34;
const BACKTICKS_SINCE = 36;
/** This release crashes as it compiles a `format` whose text is not written out. */
const FORMAT_CRASHES_IN = 31;

function valueOf(constant: Expression): CelValue | CelError {
  try {
    return evaluatorOf(constant)({ bindings: {}, locals: [], trace: {} });
  } catch (error) {
    if (error instanceof CelError) return error;
    throw error;
  }
}

/** Among the items of a literal, even `dyn` differs from all other types. */
function isSameType(a: CelType, b: CelType): boolean {
  if (a.kind === "open" || b.kind === "open") return true;
  return (
    a.kind === b.kind && a.parameters.every((parameter, index) => isSameType(parameter, b.parameters[index] ?? DYN))
  );
}

/** What is read from an optional is optional too. */
function readThrough(type: CelType, isOptional: boolean, read: (type: CelType) => CelType): CelType {
  const inner = type.kind === "optional" ? (type.parameters[0] ?? DYN) : type;
  const result = isLoose(inner) ? DYN : read(inner);
  return isOptional || inner !== type ? optionalOf(result) : result;
}

/** Works out the type of an expression as the API server does, and throws `CelSyntaxError` where it would refuse it. */
export class Checker {
  /** The declared variables that the expression names. */
  readonly used = new Set<string>();
  /** The arguments of `format` are the one place where a list may mix types. */
  #mayMixTypes = false;

  constructor(
    private readonly source: string,
    private readonly declarations: Declarations,
  ) {}

  typeOf(node: Expression, scope: Scope = new Map()): CelType {
    switch (node.type) {
      case "literal":
        return typeNamed(kindOf(node.value));
      case "name":
        return this.#name(node, scope);
      case "select":
        return isTypeName(dottedName(node) ?? "") ? typeNamed("type") : this.#select(node, node.isOptional, scope);
      case "has":
        this.#select(node, false, scope);
        return BOOL;
      case "index":
        return this.#index(node, scope);
      case "call":
        return this.#call(node, scope);
      case "logic":
        for (const operand of node.operands) this.#expect(operand, BOOL, scope);
        return BOOL;
      case "choice": {
        this.#expect(node.condition, BOOL, scope);
        const [a, b] = [this.typeOf(node.whenTrue, scope), this.typeOf(node.whenFalse, scope)];
        return join(a, b) ?? this.#refuse(node, `one branch gives ${formatType(a)} and the other ${formatType(b)}`);
      }
      case "list":
        return listOf(this.#common(node.items, scope));
      case "map": {
        const keys = node.entries.map(({ key }) => ({ value: key, isOptional: false }));
        return mapOf(this.#common(keys, scope), this.#common(node.entries, scope));
      }
      case "object":
        return this.#object(node, scope);
      case "comprehension":
        return this.#comprehension(node, scope);
    }
  }

  #refuse({ offset }: Expression, problem: string): never {
    throw syntaxError(problem, this.source, offset);
  }

  #expect(node: Expression, wanted: CelType, scope: Scope): CelType {
    const type = this.typeOf(node, scope);
    return join(type, wanted) ? type : this.#refuse(node, `expected ${wanted.kind}, but this is ${formatType(type)}`);
  }

  /** A release can evaluate a new function, and the one after it lets new expressions use that. */
  #requireRelease(node: Expression, what: string, since: number): void {
    if (since >= (this.declarations.kubeMinor ?? Infinity))
      this.#refuse(node, `${what} needs Kubernetes 1.${since + 1} or later`);
  }

  #name(node: Node<"name">, scope: Scope): CelType {
    const { name } = node;
    const { variables } = this.declarations;
    const local = scope.get(name);
    if (local) return local;
    const declared = Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (declared) this.used.add(name);
    return declared ?? (isTypeName(name) ? typeNamed("type") : this.#refuse(node, `${name} is not defined`));
  }

  #select(node: Node<"select"> | Node<"has">, isOptional: boolean, scope: Scope): CelType {
    if (node.isQuoted) this.#requireRelease(node, "a name in backticks", BACKTICKS_SINCE);
    if (isOptional) this.#requireRelease(node, ".?", OPTIONALS_SINCE);
    return readThrough(this.typeOf(node.operand, scope), isOptional, (type) => {
      if (type.kind === "map") return type.parameters[1] ?? DYN;
      const problem = type.fieldType ? `there is no field ${node.field}` : `${formatType(type)} has no fields`;
      return type.fieldType?.(node.field) ?? this.#refuse(node, problem);
    });
  }

  #index(node: Node<"index">, scope: Scope): CelType {
    if (node.isOptional) this.#requireRelease(node, "[?", OPTIONALS_SINCE);
    const [operand, key] = [this.typeOf(node.operand, scope), this.typeOf(node.key, scope)];
    // Several of the server's overloads fit these, unless the key rules out a list.
    if (isLoose(operand)) return DYN;
    if (operand.kind === "optional" && isLoose(operand.parameters[0] ?? DYN))
      return join(key, INT) ? DYN : optionalOf(OPEN);
    return readThrough(operand, node.isOptional, (type) => {
      const [first = DYN, second = DYN] = type.parameters;
      if (type.kind === "list" && join(key, INT)) return first;
      if (type.kind === "map" && join(key, first)) return second;
      return this.#refuse(node, `${formatType(type)} cannot be indexed with ${formatType(key)}`);
    });
  }

  #object(node: Node<"object">, scope: Scope): CelType {
    const type = this.declarations.hasPatchTypes ? patchTypeNamed(node.name) : undefined;
    if (!type) this.#refuse(node, `there is no type ${node.name}`);
    for (const { name, value, isOptional } of node.fields) {
      const wanted = type.fieldType?.(name) ?? this.#refuse(value, `${node.name} has no field ${name}`);
      this.#expect(value, isOptional ? optionalOf(wanted) : wanted, scope);
    }
    return type;
  }

  #call(node: Node<"call">, scope: Scope): CelType {
    const { name, isMethod, args } = node;
    const overloads = overloadsOf(name);
    const isHidden = name.startsWith("jsonpatch.") && !this.declarations.hasPatchTypes;
    if (overloads.length === 0 || isHidden) this.#refuse(node, `there is no function ${name}`);
    const couldMixTypes = this.#mayMixTypes;
    this.#mayMixTypes ||= name === "format";
    const given = args.map((argument) => this.typeOf(argument, scope));
    this.#mayMixTypes = couldMixTypes;

    const fitting = overloads.flatMap((overload) => {
      const hasShape = overload.isMethod === isMethod && overload.parameters.length === given.length;
      const result = hasShape ? applySignature(overload.parameters, overload.result, given) : undefined;
      return result ? [{ ...overload, result }] : [];
    });
    const [first] = fitting;
    if (!first) this.#refuse(node, `${name} does not take (${given.map(formatType).join(", ")})`);
    this.#requireRelease(node, name, Math.min(...fitting.map(({ since }) => since)));
    this.#checkConstants(node);
    if (name === "format" && args[0]?.type !== "literal" && this.declarations.kubeMinor === FORMAT_CRASHES_IN)
      this.#refuse(node, "Kubernetes 1.31 takes format only on a string that is written out");
    node.likely = first.run;
    node.isResolved = fitting.length === 1;
    // The first overload that fits settles what an empty list holds, so `[].sum()` is an int.
    const isSettled = isMethod && given[0]?.parameters[0]?.kind === "open";
    const item = first.parameters[0]?.parameters[0];
    if ((isSettled || node.isResolved) && item && ORDERED.includes(item.kind)) node.itemKind = item.kind;
    return isSettled || unique(fitting.map(({ result }) => formatType(result))).length === 1 ? first.result : DYN;
  }

  /** The server converts constants and compiles patterns ahead of any evaluation. */
  #checkConstants(node: Node<"call">): void {
    const converted = isConstant(node) ? valueOf(node) : undefined;
    if (converted instanceof CelError) this.#refuse(node, converted.message);
    const argument = constantPatternOf(node);
    const pattern = argument && valueOf(argument);
    if (typeof pattern === "string" && !compilePattern(pattern))
      this.#refuse(node, "the regular expression is not valid RE2");
  }

  /** The one type that the items of a literal must share. */
  #common(items: readonly { value: Expression; isOptional: boolean }[], scope: Scope): CelType {
    let common = OPEN;
    for (const { value, isOptional } of items) {
      const type = isOptional ? this.#contentOf(value, scope) : this.typeOf(value, scope);
      if (!isSameType(common, type) && !this.#mayMixTypes)
        this.#refuse(value, `a literal cannot mix ${formatType(common)} with ${formatType(type)}`);
      common = join(common, type) ?? DYN;
    }
    return common;
  }

  #contentOf(optional: Expression, scope: Scope): CelType {
    this.#requireRelease(optional, "an optional", OPTIONALS_SINCE);
    return this.#expect(optional, optionalOf(OPEN), scope).parameters[0] ?? DYN;
  }

  #boundBy({ macro, range, names }: Node<"comprehension">, scope: Scope): CelType[] {
    if (macro === "optMap" || macro === "optFlatMap") return [this.#contentOf(range, scope)];
    const type = this.typeOf(range, scope);
    const [first = DYN, second = DYN] = type.parameters;
    if (type.kind === "list") return names.length === 2 ? [INT, first] : [first];
    if (type.kind === "map" || isLoose(type)) return [first, second];
    return this.#refuse(range, `${macro} needs a list or a map, but this is ${formatType(type)}`);
  }

  #comprehension(node: Node<"comprehension">, outer: Scope): CelType {
    const { macro, names, filter, body } = node;
    if (names.length === 2) this.#requireRelease(node, "a macro with two names", TWO_NAMES_SINCE);
    const bound = this.#boundBy(node, outer);
    const [first = DYN] = bound;
    const scope = new Map([...outer, ...names.map((name, index) => [name, bound[index] ?? DYN] as const)]);
    if (filter) this.#expect(filter, BOOL, scope);
    switch (macro) {
      case "all":
      case "exists":
      case "existsOne":
      case "filter":
        this.#expect(body, BOOL, scope);
        return macro === "filter" ? listOf(first) : BOOL;
      case "map":
        return listOf(this.typeOf(body, scope));
      case "transformMap":
        return mapOf(first, this.typeOf(body, scope));
      case "transformMapEntry": {
        const [key = DYN, value = DYN] = this.#expect(body, mapOf(OPEN, OPEN), scope).parameters;
        return mapOf(key, value);
      }
      case "sortBy":
        this.#requireRelease(node, macro, SORT_BY_SINCE);
        node.isBodyLoose = isLoose(this.typeOf(body, scope));
        return listOf(first);
      case "optMap":
        return optionalOf(this.typeOf(body, scope));
      case "optFlatMap":
        return this.#expect(body, optionalOf(OPEN), scope);
    }
  }
}
