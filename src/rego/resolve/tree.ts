import { mapOrThrowAll, RegoError } from "../error.js";
import type { Module, Rule, Term } from "../syntax/ast.js";
import { toRego } from "../values/format.js";
import { ValueMap } from "../values/value-map.js";
import type { Value } from "../values/value.js";
import type { Node, NodeKind } from "./ir.js";

export interface PlacedRule {
  rule: Rule;
  module: Module;
  node: Node;
  /** The keys of its head from the first that is not constant. */
  computedKeys: Term[];
}

/** Every package and rule at its place under `data`. */
export class RuleTree {
  readonly nodes: Node[] = [];
  readonly root = this.#addNode(undefined, []);
  readonly rules: PlacedRule[] = [];

  constructor(modules: readonly Module[]) {
    const packages = new Set(modules.map(({ packagePath }) => this.#reach(packagePath)));
    for (const module of modules) {
      for (const rule of module.rules) {
        const path: Value[] = [...module.packagePath, rule.name];
        const computedKeys = [...rule.keys];
        for (let key = computedKeys[0]; key?.type === "scalar"; key = computedKeys[0]) {
          path.push(key.value);
          computedKeys.shift();
        }
        this.rules.push({ rule, module, node: this.#reach(path), computedKeys });
      }
    }
    const earlier = new Map<Node, Rule[]>();
    mapOrThrowAll(this.rules, (placed) => {
      const siblings = earlier.get(placed.node) ?? [];
      earlier.set(placed.node, siblings);
      claim(placed, siblings, packages.has(placed.node));
      siblings.push(placed.rule);
    });
  }

  find(path: readonly Value[]): Node | undefined {
    let node: Node | undefined = this.root;
    for (const key of path) node = node?.children.get(key);
    return node;
  }

  /** The last node on the way along `path`. */
  deepest(path: readonly Value[]): Node {
    let node = this.root;
    for (const key of path) {
      const child = node.children.get(key);
      if (!child) break;
      node = child;
    }
    return node;
  }

  #reach(path: readonly Value[]): Node {
    let node = this.root;
    for (const key of path)
      node = node.children.get(key) ?? node.children.set(key, this.#addNode(node, [...node.path, key]));
    return node;
  }

  #addNode(parent: Node | undefined, path: Value[]): Node {
    const node: Node = {
      id: this.nodes.length,
      path,
      parent,
      children: new ValueMap(),
      kind: "namespace",
      arity: 0,
      definitions: [],
      varies: false,
    };
    this.nodes.push(node);
    return node;
  }
}

function claim({ rule, node, computedKeys }: PlacedRule, earlier: readonly Rule[], isPackage: boolean): void {
  const refuse = (reason: string): never => {
    throw new RegoError("rego_type_error", `${nameOf(node.path)} ${reason}`, rule.site);
  };
  const kind = kindOfRule(rule, computedKeys);
  const [first] = earlier;
  if (kind === "function" && computedKeys.length > 0) refuse("is a function, so its name cannot hold a variable");
  if (rule.isDefault && kind === "dynamic") refuse("has a default, so its name cannot hold a variable");
  if (first && (node.kind !== kind || first.isMultiValue !== rule.isMultiValue))
    refuse(`is another kind of rule at ${first.site.file}:${first.site.line}`);
  if (first && node.arity !== rule.parameters.length)
    refuse(`takes another number of arguments at ${first.site.file}:${first.site.line}`);
  if (rule.isDefault && earlier.some(({ isDefault }) => isDefault)) refuse("has more than one default");
  if (kind !== "dynamic" && isPackage) refuse("is both a rule and a package");
  if (kind !== "dynamic" && node.children.size > 0) refuse("is a rule, so nothing can be defined under it");
  node.kind = kind;
  node.arity = rule.parameters.length;
}

function kindOfRule(rule: Rule, computedKeys: readonly Term[]): NodeKind {
  if (rule.parameters.length > 0) return "function";
  if (computedKeys.length > 0) return "dynamic";
  return rule.isMultiValue ? "set" : "complete";
}

export function childrenOf(node: Node): Node[] {
  return node.children.entries().map(([, child]) => child);
}

/** The node, its parent and so on up to the root. */
export function lineageOf(node: Node): Node[] {
  return node.parent ? [node, ...lineageOf(node.parent)] : [node];
}

/** `data.a.b["c-d"]`. */
export function nameOf(path: readonly Value[]): string {
  const steps = path.map((key) =>
    typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${toRego(key)}]`,
  );
  return `data${steps.join("")}`;
}
