import type * as JsYaml from "js-yaml";
import { once } from "../../core/collections.js";
import { whenNeeded } from "../../core/libraries.js";

const library = whenNeeded<typeof JsYaml>("js-yaml");

/** Every tag passes and nothing is resolved. */
const openSchema = once(() => {
  const { Schema, Type } = library();
  return new Schema((["scalar", "sequence", "mapping"] as const).map((kind) => new Type("", { kind, multi: true })));
});

/** What js-yaml's listener sees of the parser. Its published types leave most of this out. */
export interface ParserState {
  position: number;
  depth: number;
  kind: "scalar" | "sequence" | "mapping" | null;
  tag: string | null;
  anchor: string | null;
  result: unknown;
}

/** Called as each node opens and closes. A scalar on a line of its own opens twice, first as a possible key. */
export type Listener = (event: "open" | "close", state: ParserState) => void;

interface EngineOptions {
  listener: Listener;
  maxDepth: number;
  /** Let a key repeat. */
  json?: boolean;
}

export function runEngine(text: string, options: EngineOptions): unknown[] {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- see ParserState
  return library().loadAll(text, null, { ...options, schema: openSchema() } as unknown as JsYaml.LoadOptions);
}

export function engineFault(error: unknown): { reason: string; offset: number } | undefined {
  return error instanceof library().YAMLException ? { reason: error.reason, offset: error.mark.position } : undefined;
}

/** The first offset from `offset` on that is no blank, line break or comment. */
export function skipBlanks(text: string, offset: number): number {
  let index = offset;
  for (;;) {
    const code = text.charCodeAt(index);
    if (code === 0x23) {
      while (index < text.length && text[index] !== "\n" && text[index] !== "\r") index++;
    } else if (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) {
      index++;
    } else {
      return index;
    }
  }
}

const PROPERTY = /!\S*|&[^\s,[\]{}]*/y;

/** Where the content of the node that opened at `offset` starts, past its anchor and tag. */
export function contentStart(text: string, offset: number): number {
  let index = skipBlanks(text, offset);
  while (text[index] === "&" || text[index] === "!") {
    PROPERTY.lastIndex = index;
    PROPERTY.test(text);
    index = skipBlanks(text, PROPERTY.lastIndex);
  }
  return index;
}
