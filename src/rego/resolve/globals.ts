import { nearest } from "../../core/words.js";
import type { Builtin } from "../builtins/builtin.js";
import { OnlyInV1, RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Import, RegoVersion } from "../syntax/ast.js";
import type { Callee } from "./ir.js";
import type { RuleTree } from "./tree.js";

export interface GlobalPath {
  root: "data" | "input";
  path: string[];
}

/** What all files of a policy share. */
export interface Surroundings {
  tree: RuleTree;
  builtins: ReadonlyMap<string, Builtin>;
  /** If given, only these built-ins may be called. */
  capabilities: ReadonlySet<string> | undefined;
  isStrict: boolean;
}

export interface FileScope {
  version: RegoVersion;
  packagePath: readonly string[];
  /** The first names of the rules of its package, in any file. */
  ruleNames: ReadonlySet<string>;
  imports: readonly Import[];
}

/** The names that hold throughout one file: the roots, its imports, its package's rules and the built-ins. */
export class Globals {
  readonly #imports = new Map<string, Import>();
  readonly #unusedImports: Set<Import>;

  constructor(
    readonly surroundings: Surroundings,
    private readonly file: FileScope,
  ) {
    for (const imported of file.imports) {
      if (this.followsV1 && this.#imports.has(imported.alias))
        throw new OnlyInV1("rego_compile_error", `${imported.alias} is imported twice`, imported.site);
      this.#imports.set(imported.alias, imported);
    }
    this.#unusedImports = new Set(file.imports.filter(({ root, alias }) => alias !== root));
  }

  /** Strict mode holds a v0 file to the rules of v1 too. */
  get followsV1(): boolean {
    return this.file.version === "v1" || this.surroundings.isStrict;
  }

  get unusedImports(): Import[] {
    return [...this.#unusedImports];
  }

  find([name, ...rest]: readonly [string, ...string[]]): GlobalPath | undefined {
    const imported = this.#imports.get(name);
    if (imported) {
      this.#unusedImports.delete(imported);
      return { root: imported.root, path: [...imported.path, ...rest] };
    }
    if (this.file.ruleNames.has(name)) return { root: "data", path: [...this.file.packagePath, name, ...rest] };
    return name === "data" || name === "input" ? { root: name, path: rest } : undefined;
  }

  /** A rule without arguments counts too, since `p()` may be written for `p`. */
  findCallee(names: readonly [string, ...string[]]): Callee | undefined {
    const global = this.find(names);
    if (global) {
      const node = global.root === "data" ? this.surroundings.tree.find(global.path) : undefined;
      return node && node.kind !== "namespace" ? { type: "function", node } : undefined;
    }
    const name = names.join(".");
    const builtin = this.surroundings.builtins.get(name);
    return builtin && { type: "builtin", name, builtin };
  }

  callee(names: readonly [string, ...string[]], site: Site): Callee {
    const { builtins, capabilities } = this.surroundings;
    const callee = this.findCallee(names);
    const name = names.join(".");
    const refuse = (reason: string): never => {
      throw new RegoError("rego_type_error", reason, site);
    };
    if (!callee) {
      if (builtins.has(name)) return refuse(`the built-in ${name} is hidden by the rule or import ${names[0]}`);
      const similar = nearest(name, [...this.file.ruleNames, ...builtins.keys()]);
      return refuse(`there is no function ${name}${similar ? `; did you mean ${similar}?` : ""}`);
    }
    if (callee.type === "function") return callee;
    if (capabilities && !capabilities.has(name) && !callee.builtin.isAdded)
      refuse(`the capabilities do not allow ${name}`);
    if (callee.builtin.isDeprecated && this.followsV1)
      throw new OnlyInV1("rego_type_error", `${name} is deprecated, and gone in Rego v1`, site);
    return callee;
  }

  /** For an operator, and for what the compiler calls by itself. */
  builtin(name: string): Callee {
    const builtin = this.surroundings.builtins.get(name);
    if (!builtin) throw new Error(`the built-in ${name} is missing`);
    return { type: "builtin", name, builtin };
  }
}

export function arityOf(callee: Callee): number {
  return callee.type === "builtin" ? callee.builtin.parameters.length : callee.node.arity;
}
