import { compile, RegoError } from "../../src/rego/index.js";
import { toRego } from "../../src/rego/values/format.js";

/** The value of a term in Rego's notation, `undefined`, or the code of the error. */
export function valueOf(term: string, rules = "", options = {}): string {
  try {
    const [solution] = compile({ "p.rego": `package p\n${rules}` }).query(`x := ${term}`, options);
    return solution ? toRego(solution.x) : "undefined";
  } catch (error) {
    if (error instanceof RegoError) return error.code;
    throw error;
  }
}

/** Lines of `TERM => VALUE`. */
export const table = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" => "));
