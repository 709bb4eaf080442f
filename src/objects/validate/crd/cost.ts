import { Checker } from "../../../cel/checker.js";
import { parse } from "../../../cel/parser.js";
import { LIST_COST, MAP_COST, product } from "../../../cel/prices.js";
import { dottedName } from "../../../cel/syntax.js";
import type { Expression, Node } from "../../../cel/syntax.js";
import { DYN } from "../../../cel/types.js";
import type { CelType } from "../../../cel/types.js";
import { isTypeName } from "../../../cel/values.js";
import { costOfCall, costOfSorting } from "./call-cost.js";
import type { Argument } from "./call-cost.js";
import { ESTIMATE_SINCE } from "./estimator-releases.js";
import { INDEXES, ITEMS, KEYS, sizeAt } from "./sizes.js";
import type { SizedPlace } from "./sizes.js";

// The API server refuses a CRD whose rules could run for too long. This estimate follows its arithmetic. It finds a
// value's size by a path into the schema, and loses that path at most calls, which is why some rules have no bound.

export interface RulePlace extends SizedPlace {
  variables: Readonly<Record<string, CelType>>;
}

/** The most that one evaluation can cost. `source` must compile. */
export function estimateCost(source: string, place: RulePlace): number {
  const expression = parse(source);
  const checker = new RecordingChecker(source, { variables: place.variables });
  checker.typeOf(expression);
  return new Estimator(place, checker.types).of(expression, new Map()).cost;
}

class RecordingChecker extends Checker {
  readonly types = new Map<Expression, CelType>();

  override typeOf(node: Expression, scope?: ReadonlyMap<string, CelType>): CelType {
    const type = super.typeOf(node, scope);
    this.types.set(node, type);
    return type;
  }
}

/** The sizes of what is in a list or a map that the rule builds itself. */
interface Contents {
  key: number;
  value: number;
}

interface Known {
  /** The most characters, items or entries. */
  size?: number | undefined;
  path?: readonly string[] | undefined;
  contents?: Contents | undefined;
}

type Partly = Known & { cost: number };
type Estimate = Partly & { size: number; path: readonly string[]; type: CelType };
type Scope = ReadonlyMap<string, Known>;

const SCALARS = new Set(["bool", "int", "uint", "double", "duration", "timestamp"]);

function isScalar({ kind, parameters: [content] }: CelType, seesContents = true): boolean {
  return kind === "optional" && content && seesContents ? isScalar(content) : SCALARS.has(kind);
}

const sum = (parts: readonly Estimate[]): number => parts.reduce((total, { cost }) => total + cost, 0);
const largest = (parts: readonly Estimate[]): number => parts.reduce((most, { size }) => Math.max(most, size), 0);

function either(a: Contents | undefined, b: Contents | undefined): Contents | undefined {
  return a && b && { key: Math.max(a.key, b.key), value: Math.max(a.value, b.value) };
}

function sizeOfLiteral({ value }: Node<"literal">, countsCharacters: boolean): number {
  if (typeof value === "string") return countsCharacters ? Array.from(value).length : Buffer.byteLength(value);
  return value instanceof Uint8Array ? value.length : 1;
}

/** What a macro's own bookkeeping costs: once, and for each item. */
const LOOP_COSTS = {
  all: [1, 3],
  exists: [1, 4],
  existsOne: [2, 2],
  filter: [LIST_COST + 1, LIST_COST + 3],
  map: [LIST_COST + 1, LIST_COST + 2],
  sortBy: [2 * LIST_COST + 3, LIST_COST + 2],
  transformMap: [MAP_COST + 1, 3],
  transformMapEntry: [MAP_COST + 1, 2],
} as const;

class Estimator {
  constructor(
    private readonly place: RulePlace,
    private readonly types: ReadonlyMap<Expression, CelType>,
  ) {}

  of(node: Expression, scope: Scope): Estimate {
    const type = this.types.get(node) ?? DYN;
    const { cost, size, path = [], contents } = this.#partly(node, scope);
    const seesContents = this.#has("contents");
    const ofName = node.type === "name" ? scope.get(node.name)?.size : undefined;
    const found = size ?? this.#sizeAt(path) ?? (isScalar(type, seesContents) ? 1 : ofName);
    return { cost, size: found ?? Infinity, path, contents: seesContents ? contents : undefined, type };
  }

  #has(trait: keyof typeof ESTIMATE_SINCE): boolean {
    return this.place.release >= ESTIMATE_SINCE[trait];
  }

  #sizeAt(path: readonly string[]): number | undefined {
    return sizeAt(path, this.place);
  }

  #partly(node: Expression, scope: Scope): Partly {
    const of = (inner: Expression): Estimate => this.of(inner, scope);
    switch (node.type) {
      case "literal":
        return { cost: 0, size: sizeOfLiteral(node, this.#has("characters")) };
      case "name": {
        const local = scope.get(node.name);
        return { cost: 1, path: local ? local.path : [node.name], contents: local?.contents };
      }
      case "select": {
        if (isTypeName(dottedName(node) ?? "")) return { cost: 1, path: [node.field] };
        const { cost, path, type } = of(node.operand);
        if (node.isOptional) return { cost: cost + 1 };
        return { cost: cost + (type.kind === "map" || type.fieldType ? 1 : 0), path: [...path, node.field] };
      }
      case "has":
        return { cost: this.#has("operandOfHas") ? of(node.operand).cost + (this.#has("freeHas") ? 0 : 1) : 0 };
      case "index": {
        const operand = of(node.operand);
        const cost = operand.cost + of(node.key).cost + 1;
        if (node.isOptional || operand.type.kind === "optional") return { cost };
        return { cost, size: operand.contents?.value, path: [...operand.path, ITEMS] };
      }
      case "logic":
        return { cost: sum(node.operands.map(of)) };
      case "choice": {
        const [a, b] = [of(node.whenTrue), of(node.whenFalse)];
        const cost = of(node.condition).cost + Math.max(a.cost, b.cost);
        return { cost, size: largest([a, b]), contents: either(a.contents, b.contents) };
      }
      case "list": {
        const items = node.items.map(({ value }) => of(value));
        return { cost: LIST_COST + sum(items), size: items.length, contents: { key: 1, value: largest(items) } };
      }
      case "map": {
        const [keys, values] = [node.entries.map(({ key }) => of(key)), node.entries.map(({ value }) => of(value))];
        const contents = { key: largest(keys), value: largest(values) };
        return { cost: MAP_COST + sum(keys) + sum(values), size: keys.length, contents };
      }
      case "object":
        throw new Error("a rule that builds an object does not compile");
      case "call":
        return this.#call(node, node.args.map(of));
      case "comprehension": {
        const loop = this.#loop(node, scope);
        return this.#has("sizesOfMacros") ? loop : { cost: loop.cost };
      }
    }
  }

  #call(node: Node<"call">, args: readonly Estimate[]): Partly {
    const [first, second] = args;
    if (node.name === "dyn" && first && this.#has("contents"))
      return { cost: first.cost + 1, size: first.size, contents: first.contents };
    const described = args.map(({ type, size, path }, index): Argument => {
      const written = node.args[index];
      const itemSize = (path.length > 0 ? this.#sizeAt([...path, ITEMS]) : undefined) ?? Infinity;
      return { type, size, itemSize, literal: written?.type === "literal" ? written.value : undefined };
    });
    const [cost, size] = costOfCall(node, described, this.place.release);
    const contents = node.name === "+" ? either(first?.contents, second?.contents) : undefined;
    return { cost: cost + sum(args), size, contents };
  }

  #loop({ macro, range, names, filter, body }: Node<"comprehension">, outer: Scope): Partly {
    const over = this.of(range, outer);
    const within = (bound: readonly Known[]): Scope =>
      new Map([...outer, ...names.map((name, index) => [name, bound[index] ?? {}] as const)]);
    if (macro === "optMap" || macro === "optFlatMap") {
      // The optional is worked out twice, and its value is bound by a loop over an empty list.
      const cost =
        2 * (over.cost + 1) + LIST_COST + this.of(body, within(this.#has("contents") ? [] : [{ path: names }])).cost;
      return { cost: cost + (macro === "optMap" ? 1 : 0) };
    }

    const isList = over.type.kind === "list";
    const key = { path: [...over.path, isList ? INDEXES : KEYS], size: over.contents?.key };
    const item = { path: [...over.path, ITEMS], size: over.contents?.value };
    const isFollowed = over.type.kind === "map" || this.#has("contents");
    const single: Known = isList ? item : isFollowed ? key : {};
    const scope = within(names.length === 2 ? [key, item] : [single]);
    const result = this.of(body, scope);
    const [once, each] = LOOP_COSTS[macro];
    const turn = each + result.cost + (filter ? this.of(filter, scope).cost : 0);
    const cost = over.cost + once + product(over.size, turn);

    if (macro === "sortBy") {
      const [sorting, size] = costOfSorting(over.size, ["string", "bytes"].includes(result.type.kind));
      return { cost: cost + sorting, size };
    }
    if (macro === "map") return { cost, size: over.size, contents: { key: 1, value: result.size } };
    if (macro !== "filter")
      return { cost, size: macro.startsWith("transform") || !this.#has("contents") ? over.size : 1 };
    const kept = this.#sizeAt(single.path ?? []) ?? (isScalar(over.type.parameters[0] ?? DYN) ? 1 : single.size);
    return { cost, size: over.size, contents: { key: 1, value: kept ?? Infinity } };
  }
}
