import { FAILSAFE_SCHEMA, Type } from "js-yaml";
import { isMap } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import type { Segment } from "../source.js";
import { fillEmptyItems } from "./dialect.js";
import { runEngine } from "./engine.js";
import type { ParserState } from "./engine.js";
import { resolvePlain } from "./scalars.js";
import { inspectCharacters, Strictness } from "./strictness.js";
import { parseTree } from "./tree.js";
import { buildValue } from "./values.js";
import type { Parsed } from "./values.js";

/**
 * Nearly all documents are plain maps, lists and scalars, and js-yaml's own result is right for those.
 * Whatever is not (an anchor, a merge, a tag, an odd or repeated key, an error) is read again through a syntax tree.
 */
export function parseYaml(segment: Segment): Parsed {
  const { hasUnicodeBreaks } = inspectCharacters(segment);
  const value = hasUnicodeBreaks ? undefined : parseOrdinary(segment);
  if (value !== undefined) return { segment, value, repeatedKeys: [] };
  const filled = fillEmptyItems(segment);
  return buildValue(parseTree(filled, "yaml"), filled);
}

const RESOLVED = "resolved";
const ORDINARY_DEPTH = 200;
const UNUSUAL = new Error("not an ordinary document");

// js-yaml asks `resolve` and then, at once, `construct`.
let resolved: Value = null;
const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type(RESOLVED, {
      kind: "scalar",
      resolve(text: string) {
        if (text === "<<") throw UNUSUAL;
        resolved = resolvePlain(text);
        return typeof resolved !== "string";
      },
      construct: () => resolved,
    }),
  ],
});

/** The value, or undefined when the document needs the syntax tree. */
export function parseOrdinary(segment: Segment): Value | undefined {
  const { text } = segment;
  const opened: number[] = [0];
  const strictness = new Strictness(segment, opened);
  const listener = (event: string, state: ParserState): void => {
    if (event === "open") {
      opened[state.depth] = state.position;
      return;
    }
    if (isUnusual(text, opened[state.depth] ?? 0, state)) throw UNUSUAL;
    strictness.closed(state);
  };
  try {
    const documents = runEngine(text, { schema, listener, maxDepth: ORDINARY_DEPTH });
    strictness.finished();
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the schema builds nothing else
    return documents.length > 1 ? undefined : ((documents[0] ?? null) as Value);
  } catch {
    return undefined;
  }
}

function isUnusual(text: string, openedAt: number, { anchor, tag, kind, result, position }: ParserState): boolean {
  if (anchor !== null || (tag !== null && tag !== "?" && tag !== RESOLVED)) return true;
  if (typeof result === "string") return false;
  // JavaScript and Go spell a number differently when it is a key.
  if (typeof result === "number") return !Number.isFinite(result) || colonFollows(text, position);
  if (kind === "sequence") return !colonPrecedes(text, openedAt) || colonFollows(text, position) || hasOddItem(result);
  return hasOddKey(result);
}

/** What js-yaml makes of a null or a map that is used as a key. */
function hasOddKey(value: unknown): boolean {
  return isMap(value) && (Object.hasOwn(value, "null") || Object.hasOwn(value, "[object Object]"));
}

/** The listener sees neither an empty item nor the map in `[a: b]`. */
function hasOddItem(list: unknown): boolean {
  return Array.isArray(list) && list.some((item) => item === null || hasOddKey(item));
}

function colonFollows(text: string, offset: number): boolean {
  let index = offset;
  while (text[index] === " " || text[index] === "\t") index++;
  return text[index] === ":";
}

function colonPrecedes(text: string, offset: number): boolean {
  let index = offset - 1;
  while (text[index] === " ") index--;
  return text[index] === ":";
}
