import type { Solution } from "../rego/solutions.js";
import { toJson } from "../rego/values/format.js";
import type { Value } from "../rego/values/value.js";
import { printable } from "./terminal.js";

export type SolutionFormat = "text" | "json" | "raw";

const INDENTED = { indent: "  " };

/** `json` is as `opa eval` prints it. `raw` has one line for each solution, with strings bare. */
export function formatSolutions(solutions: readonly Solution[], format: SolutionFormat = "text"): string {
  if (format === "json") {
    const result = solutions.map((solution) => ({
      expressions: solution.expressions,
      ...(hasBindings(solution) && { bindings: solution.bindings }),
    }));
    return `${toJson(result.length > 0 ? { result } : {}, INDENTED)}\n`;
  }
  if (format === "raw")
    return solutions
      .map(
        (solution) =>
          `${valuesOf(solution)
            .map((value) => (typeof value === "string" ? value : toJson(value)))
            .join(" ")}\n`,
      )
      .join("");
  if (solutions.length === 0) return "undefined\n";
  const texts = solutions.flatMap((solution) => {
    const { bindings } = solution;
    const values = valuesOf(solution).filter((value) => value !== true || !hasBindings(solution));
    return [...(hasBindings(solution) ? [bindings] : []), ...values].map((value) => toJson(value, INDENTED));
  });
  return texts
    .flatMap((text) => text.split("\n"))
    .map((line) => `${printable(line)}\n`)
    .join("");
}

function hasBindings({ bindings }: Solution): boolean {
  return Object.keys(bindings).length > 0;
}

function valuesOf({ expressions }: Solution): Value[] {
  return expressions.map(({ value = null }) => value);
}
