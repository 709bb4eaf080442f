import { isOpen } from "../resolve/dependencies.js";
import type { Expr, Node } from "../resolve/ir.js";
import { lineageOf } from "../resolve/tree.js";
import type { RuleTree } from "../resolve/tree.js";
import { keysOf, lookup, lookupPath } from "../values/collections.js";
import { numberText } from "../values/decimal.js";
import { merge, objectOf } from "../values/objects.js";
import type { Entry } from "../values/objects.js";
import { setOf } from "../values/sets.js";
import { isArray, isCollection, isNumber, isPlainObject } from "../values/value.js";
import type { Value } from "../values/value.js";
import type { Compiler } from "./compiler.js";
import { Overlap } from "./overlap.js";
import { computeApart, useComputed } from "./scope.js";
import type { Computed, Scope } from "./scope.js";

// `data` is one tree of stored documents and rules. Only the rules that a reference needs are computed.

/** The rule that constant keys lead to, if its value is all that they need. */
export function ruleAlong(tree: RuleTree, keys: readonly Expr[]): Node | undefined {
  let node: Node | undefined = tree.root;
  for (const key of keys) {
    node = key.type === "constant" ? node.children.get(key.value) : undefined;
    if (!node || node.kind === "dynamic") return undefined;
    if (node.kind !== "namespace") return node;
  }
  return undefined;
}

export function lookupData(compiler: Compiler, path: readonly Value[], scope: Scope): Value | undefined {
  const node = lastClosedNode(compiler.tree, path);
  const rest = path.slice(node.path.length);
  if (rest.length === 0) return documentAt(compiler, node, scope);
  if (node.kind === "namespace" || isHidden(node, scope)) return storedAt(path, scope);
  if (node.kind !== "dynamic") return lookupPath(documentAt(compiler, node, scope), rest);
  return combine(Overlap.at(compiler, node, rest, scope).value(), storedAt(path, scope));
}

/** The deepest node along the path, but none under a rule with computed keys. */
function lastClosedNode(tree: RuleTree, path: readonly Value[]): Node {
  let node = tree.deepest(path);
  while (node.parent && isOpen(node.parent)) node = node.parent;
  return node;
}

export function documentAt(compiler: Compiler, node: Node, scope: Scope): Value | undefined {
  const { documents } = scope.cacheFor(node);
  return useComputed(scope.evaluation, (documents[node.id] ??= computeDocument(compiler, node, scope)));
}

function computeDocument(compiler: Compiler, node: Node, scope: Scope): Computed<Value | undefined> {
  return computeApart(scope.evaluation, () =>
    combine(isHidden(node, scope) ? undefined : compute(compiler, node, scope), storedAt(node.path, scope)),
  );
}

function compute(compiler: Compiler, node: Node, scope: Scope): Value | undefined {
  if (node.kind === "function") return undefined;
  if (node.kind === "dynamic") return Overlap.at(compiler, node, [], scope).value();
  if (node.kind !== "namespace") return compiler.rule(node).value([], scope);
  return objectOf(
    node.children.entries().flatMap(([key, child]): Entry[] => {
      const value = documentAt(compiler, child, scope);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

/** Where the two overlap, stored data wins. */
function combine(computed: Value | undefined, stored: Value | undefined): Value | undefined {
  return stored === undefined ? computed : merge(computed, stored);
}

function isHidden(node: Node, { hidden }: Scope): boolean {
  return hidden !== undefined && lineageOf(node).some((outer) => hidden.has(outer));
}

/** OPA's store takes a path as text, so there 2 finds the key "2", and "0" the first item. */
function storedAt(path: readonly Value[], scope: Scope): Value | undefined {
  let value: Value | undefined = scope.data;
  for (const key of path) {
    if (value === undefined) break;
    if (isNumber(key) && isPlainObject(value)) value = lookup(value, numberText(key));
    else value = lookup(value, isArray(value) && typeof key === "string" && /^\d+$/.test(key) ? Number(key) : key);
  }
  return value;
}

/** Some of them may turn out to be undefined. */
export function keysUnder(compiler: Compiler, path: readonly Value[], scope: Scope): readonly Value[] {
  const keysIn = (value: Value | undefined): readonly Value[] => (isCollection(value) ? keysOf(value) : []);
  const node = lastClosedNode(compiler.tree, path);
  const rest = path.slice(node.path.length);
  const stored = keysIn(storedAt(path, scope));
  if (isHidden(node, scope)) return stored;
  if (node.kind === "dynamic") return setOf([...stored, ...Overlap.at(compiler, node, rest, scope).keys()]).members;
  if (node.kind !== "namespace" || rest.length > 0) return keysIn(lookupData(compiler, path, scope));
  return setOf([...stored, ...node.children.entries().map(([key]) => key)]).members;
}
