import { reserve } from "../core/memory.js";
import type { Builtins } from "./builtins/builtin.js";
import { BUILTINS } from "./builtins/index.js";
import { mapOrThrowAll, OnlyInV1, orRegoError, RegoError } from "./error.js";
import { planClause } from "./plan/planner.js";
import { checkTypes } from "./plan/type-check.js";
import { Policy } from "./policy.js";
import { traceDependencies } from "./resolve/dependencies.js";
import { resolveModules } from "./resolve/resolve.js";
import { RuleTree } from "./resolve/tree.js";
import type { Module, RegoVersion } from "./syntax/ast.js";
import { parseModule } from "./syntax/parse.js";

export interface CompileOptions {
  /** `auto`, the default, chooses for each file: v1 if it can be, else v0. */
  regoVersion?: RegoVersion | "auto";
  /** Also refuse unused imports, assigned variables and arguments. */
  strict?: boolean;
  /** The names of the only built-ins that may be called. */
  capabilities?: Iterable<string>;
}

/** `sources` maps file names to their text. The names only serve to say where an error is. */
export function compilePolicy(
  sources: Readonly<Record<string, string>>,
  options: CompileOptions = {},
  moreBuiltins: Builtins = {},
): Policy {
  const { regoVersion = "auto" } = options;
  try {
    let modules = parsePolicy(sources, regoVersion);
    for (;;) {
      try {
        return link(modules, options, moreBuiltins);
      } catch (error) {
        const older =
          regoVersion === "auto" && error instanceof RegoError ? withV0WhereNeeded(modules, sources, error) : undefined;
        if (!older) throw error;
        modules = older;
      }
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new RegoError("rego_compile_error", "an expression or a chain of rules is too long to compile");
  }
}

export function parsePolicy(
  sources: Readonly<Record<string, string>>,
  regoVersion: CompileOptions["regoVersion"] = "auto",
): Module[] {
  return mapOrThrowAll(Object.entries(sources), ([file, text]) => parseModule(file, text, regoVersion));
}

const BYTES_PER_CLAUSE = 3000;

function link(
  modules: readonly Module[],
  { strict = false, capabilities }: CompileOptions,
  moreBuiltins: Builtins,
): Policy {
  const tree = new RuleTree(modules);
  const builtins = new Map(Object.entries(BUILTINS));
  for (const [name, builtin] of Object.entries(moreBuiltins)) builtins.set(name, { ...builtin, isAdded: true });
  const surroundings = { tree, builtins, capabilities: capabilities && new Set(capabilities), isStrict: strict };
  resolveModules(modules, surroundings);
  const clauses = tree.nodes.flatMap(({ definitions }) => definitions.flatMap((definition) => definition.clauses));
  reserve(BYTES_PER_CLAUSE * clauses.length);
  mapOrThrowAll(clauses, (clause) => planClause(clause, tree));
  traceDependencies(tree);
  mapOrThrowAll(clauses, checkTypes);
  return new Policy(modules, surroundings);
}

/** A file that parses in both versions, and breaks a rule that only v1 has, is v0. Undefined if there is none. */
function withV0WhereNeeded(
  modules: readonly Module[],
  sources: Readonly<Record<string, string>>,
  error: RegoError,
): Module[] | undefined {
  const files = new Set(
    [error, ...error.others].filter((one) => one instanceof OnlyInV1).map(({ site }) => site?.file),
  );
  const changed = modules.map((module) => {
    const { file } = module.site;
    if (module.version === "v0" || !files.has(file)) return module;
    const older = orRegoError(() => parseModule(file, sources[file] ?? "", "v0"));
    return older instanceof RegoError || older.version === "v1" ? module : older;
  });
  return changed.some((module, index) => module !== modules[index]) ? changed : undefined;
}
