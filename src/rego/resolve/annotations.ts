import { mapOrThrowAll, RegoError } from "../error.js";
import type { Metadata, Module } from "../syntax/ast.js";
import type { Value } from "../values/value.js";
import type { Node } from "./ir.js";
import { lineageOf, nameOf } from "./tree.js";
import type { PlacedRule, RuleTree } from "./tree.js";

/** Which METADATA holds for which rule. */
export class Annotations {
  /** Those whose scope is wider than one definition. */
  readonly #shared = new Map<Node, Metadata[]>();

  constructor(
    modules: readonly Module[],
    private readonly tree: RuleTree,
  ) {
    const owners = [
      ...modules.map(({ packagePath, metadata }) => ({ node: tree.deepest(packagePath), metadata })),
      ...tree.rules.map(({ node, rule }) => ({ node, metadata: rule.metadata })),
    ];
    mapOrThrowAll(owners, ({ node, metadata }) => {
      for (const block of metadata) if (block.scope !== "rule") this.#share(node, block);
    });
  }

  #share(node: Node, block: Metadata): void {
    const earlier = this.#find(node, block.scope)[0];
    if (earlier === block) return;
    if (earlier) {
      const reason = `${nameOf(node.path)} has METADATA of scope ${block.scope} at ${earlier.site.file}:${earlier.site.line} already`;
      throw new RegoError("rego_type_error", reason, block.site);
    }
    this.#shared.set(node, [...(this.#shared.get(node) ?? []), block]);
  }

  #find(node: Node, scope: string): Metadata[] {
    return this.#shared.get(node)?.filter((block) => block.scope === scope) ?? [];
  }

  ofRule({ rule }: PlacedRule): Value {
    return rule.metadata.find(({ scope }) => scope === "rule")?.annotations ?? {};
  }

  /** From the rule outwards. The first link is always the rule's own. */
  chainOf({ rule, node, module }: PlacedRule): Value {
    const links = (owner: Node, blocks: readonly Metadata[]): Value[] =>
      blocks.map(({ annotations }) => ({ path: owner.path, annotations }));
    const own = links(
      node,
      rule.metadata.filter(({ scope }) => scope === "rule"),
    );
    const home = this.tree.deepest(module.packagePath);
    return [
      ...(own.length > 0 ? own : [{ path: node.path }]),
      ...links(node, this.#find(node, "document")),
      ...links(home, this.#find(home, "package")),
      ...lineageOf(home).flatMap((outer) => links(outer, this.#find(outer, "subpackages"))),
    ];
  }
}
