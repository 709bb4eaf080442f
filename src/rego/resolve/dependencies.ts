import { RegoError } from "../error.js";
import type { Value } from "../values/value.js";
import type { Clause, Node } from "./ir.js";
import { childrenOf, nameOf } from "./tree.js";
import type { RuleTree } from "./tree.js";

/** Refuses recursion, and works out which nodes vary with the input. */
export function traceDependencies(tree: RuleTree): void {
  const done = new Set<Node>();
  const trail: Node[] = [];

  const visit = (node: Node): void => {
    if (done.has(node)) return;
    trail.push(node);
    for (const { site, clauses } of node.definitions) {
      for (const needed of rulesNeededBy(clauses, tree)) {
        if (!done.has(needed) && trail.includes(needed)) {
          const cycle = [node, ...trail.slice(trail.indexOf(needed))].map(({ path }) => nameOf(path));
          throw new RegoError("rego_recursion_error", `Rego has no recursion, but ${cycle.join(" needs ")}`, site);
        }
        visit(needed);
        node.varies ||= needed.varies;
      }
      node.varies ||= clauses.some(({ varies }) => varies);
    }
    trail.pop();
    done.add(node);
  };
  for (const node of tree.nodes) visit(node);

  // A namespace holds what is under it, and a rule with computed keys may add to anything under it.
  for (const { varies, parent } of tree.nodes.toReversed()) if (parent) parent.varies ||= varies;
  for (const node of tree.nodes) if (node.parent && isOpen(node.parent)) node.varies ||= node.parent.varies;
}

/** Whether a rule with computed keys may put values under the node. */
export function isOpen(node: Node): boolean {
  return node.kind === "dynamic" || (node.parent !== undefined && isOpen(node.parent));
}

function rulesNeededBy(clauses: readonly Clause[], tree: RuleTree): Set<Node> {
  const needed = new Set<Node>();
  const follow = (node: Node, path: readonly (Value | undefined)[]): void => {
    if (node.kind !== "namespace") needed.add(node);
    const key = path[node.path.length];
    for (const child of key === undefined ? childrenOf(node) : [node.children.get(key)]) if (child) follow(child, path);
  };
  for (const { reads } of clauses) for (const path of reads) follow(tree.root, path);
  return needed;
}
