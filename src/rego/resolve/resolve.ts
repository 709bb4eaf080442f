import { groupBy } from "../../core/collections.js";
import { mapOrThrowAll, OnlyInV1, RegoError } from "../error.js";
import type { Module } from "../syntax/ast.js";
import { Annotations } from "./annotations.js";
import { lowerRuleClause } from "./clauses.js";
import { Globals } from "./globals.js";
import type { Surroundings } from "./globals.js";
import type { PlacedRule } from "./tree.js";

/** Gives every name its meaning, and puts each rule's definition on its node. */
export function resolveModules(modules: readonly Module[], surroundings: Surroundings): void {
  const { tree, isStrict } = surroundings;
  const annotations = new Annotations(modules, tree);
  const rulesOfPackages = groupBy(tree.rules, ({ module }) => tree.find(module.packagePath));
  const namesOfPackages = new Map(
    [...rulesOfPackages].map(([node, rules]) => [node, new Set(rules.map(({ rule }) => rule.name))]),
  );
  const rulesOfModules = groupBy(tree.rules, ({ module }) => module);

  mapOrThrowAll(modules, (module) => {
    const ruleNames = namesOfPackages.get(tree.find(module.packagePath)) ?? new Set();
    const globals = new Globals(surroundings, { ...module, ruleNames });
    mapOrThrowAll(rulesOfModules.get(module) ?? [], (placed) => resolveRule(placed, globals, annotations));
    const [unused] = isStrict ? globals.unusedImports : [];
    if (unused) throw new RegoError("rego_compile_error", `the import ${unused.alias} is never used`, unused.site);
  });
}

function resolveRule(placed: PlacedRule, globals: Globals, annotations: Annotations): void {
  const { name, site, isDefault, isMultiValue, clauses } = placed.rule;
  if (globals.followsV1 && (name === "input" || name === "data"))
    throw new OnlyInV1("rego_compile_error", `a rule cannot be named ${name}`, site);
  placed.node.definitions.push({
    site,
    isDefault,
    isMultiValue,
    clauses: clauses.map((clause) =>
      lowerRuleClause(placed, clause, globals, (asked) =>
        asked === "rego.metadata.rule" ? annotations.ofRule(placed) : annotations.chainOf(placed),
      ),
    ),
  });
}
