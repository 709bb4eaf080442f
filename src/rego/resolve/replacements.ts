import { RegoError } from "../error.js";
import { dottedPath } from "../syntax/ast.js";
import type { Modifier, Term } from "../syntax/ast.js";
import type { Value } from "../values/value.js";
import { arityOf } from "./globals.js";
import type { Callee, Replacement } from "./ir.js";
import type { Terms } from "./terms.js";
import { lineageOf, nameOf } from "./tree.js";

const IRREPLACEABLE = /^(?:eq|walk|rego\.metadata\.\w+|internal\.\w+)$/;

/** Lowers `with TARGET as VALUE`. The value is computed by goals of `terms`, outside the replacement. */
export function lowerModifier({ target, value }: Modifier, terms: Terms): Replacement {
  const callee = functionNamedBy(target, terms);
  if (!callee) return { ...documentNamedBy(target, terms), value: terms.store(terms.outermost(value)) };
  if (callee.type === "builtin" && IRREPLACEABLE.test(callee.name))
    throw new RegoError("rego_compile_error", `${callee.name} cannot be replaced`, target.site);

  terms.dependOn(callee);
  const by = functionNamedBy(value, terms);
  if (!by) return { type: "result", callee, value: terms.store(terms.outermost(value)) };
  if (arityOf(by) !== arityOf(callee))
    throw new RegoError("rego_type_error", "a function can only be replaced by one with as many arguments", value.site);
  terms.dependOn(by);
  return { type: "callee", callee, by };
}

function functionNamedBy(term: Term, { context }: Terms): Callee | undefined {
  const names = dottedPath(term);
  const callee = names && !context.locals.hides(names[0]) ? context.globals.findCallee(names) : undefined;
  return callee?.type === "function" && callee.node.kind !== "function" ? undefined : callee;
}

function documentNamedBy(target: Term, terms: Terms): { type: "input" | "data"; path: Value[] } {
  const { head, keys } = target.type === "ref" ? target : { head: target, keys: [] };
  const global = head.type === "name" ? terms.global([head.name]) : undefined;
  const constants = keys.flatMap((key) => (key.type === "scalar" ? [key.value] : []));
  if (!global || constants.length < keys.length)
    throw new RegoError(
      "rego_type_error",
      "with replaces a function, or a fixed path under input or data",
      target.site,
    );

  const path = [...global.path, ...constants];
  if (global.root === "data") {
    const deepest = terms.context.globals.surroundings.tree.deepest(path);
    const rule = lineageOf(deepest).find((node) => node.kind !== "namespace" && node.path.length < path.length);
    if (rule)
      throw new RegoError(
        "rego_compile_error",
        `with cannot replace a part of the rule ${nameOf(rule.path)}`,
        target.site,
      );
    terms.context.facts.reads.push(path);
  }
  return { type: global.root, path };
}
