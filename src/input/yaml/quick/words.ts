import { resolvePlain } from "../scalars.js";
import type { Scalar } from "../scalars.js";
import { COLON, HASH, NEWLINE, NOT_ASCII, SPACE } from "./cursor.js";
import type { Cursor } from "./cursor.js";

// Most keys and short values have been met before. To find one again is quicker than to cut it out and resolve it,
// and the engine stores a key faster when it is the very same string.

const SLOTS = 2048;
const LONGEST_WORD = 32;
/** Longer values seldom repeat. */
const LONGEST_VALUE = 12;

const lengths = new Uint8Array(SLOTS);
const spellings = Buffer.alloc(SLOTS * LONGEST_WORD);
// oxlint-disable-next-line unicorn/no-new-array -- every run makes it, and this is the quickest way
const meanings = new Array<Scalar>(SLOTS).fill(null);

function meaningOf({ text, codes }: Cursor, start: number, end: number, hash: number): Scalar {
  const slot = hash & (SLOTS - 1);
  const spelling = slot * LONGEST_WORD - start;
  let offset = start;
  if (lengths[slot] === end - start) while (offset < end && spellings[spelling + offset] === codes[offset]) offset++;
  if (offset === end) return meanings[slot] ?? null;

  lengths[slot] = end - start;
  for (; offset < end; offset++) spellings[spelling + offset] = codes[offset] ?? 0;
  // A longer slice of the text would keep its whole document in memory.
  const word =
    end - start <= LONGEST_VALUE
      ? text.slice(start, end)
      : spellings.toString("latin1", spelling + start, spelling + end);
  return (meanings[slot] = resolvePlain(word));
}

/** Moves past `key:` if the key is one short word that means a string. The cursor must not be at an indicator. */
export function readWordKey(cursor: Cursor): string | undefined {
  const { codes, offset: start } = cursor;
  let hash = 0;
  let end = start;
  let code = codes[end] ?? 0;
  for (; code > HASH && code !== COLON && code < NOT_ASCII; code = codes[++end] ?? 0) hash = (hash * 31 + code) | 0;
  if (code !== COLON || end === start || end - start > LONGEST_WORD || !cursor.isBlankAt(end + 1)) return undefined;
  const key = meaningOf(cursor, start, end, hash);
  if (typeof key !== "string" || key === "<<") return undefined;
  cursor.offset = end + 1;
  return key;
}

/** A plain scalar that is one word and ends its line. Leaves the cursor at the next node, or else where it was. */
export function readWord(cursor: Cursor, parentIndent: number): Scalar | undefined {
  const { codes, offset: start, indent } = cursor;
  let hash = 0;
  let end = start;
  let code = codes[end] ?? 0;
  for (; code > SPACE && code < NOT_ASCII; code = codes[++end] ?? 0) hash = (hash * 31 + code) | 0;
  if (code !== NEWLINE || end === start || codes[end - 1] === COLON) return undefined;
  cursor.toContent(end + 1);
  if (cursor.indent > parentIndent) {
    cursor.offset = start;
    cursor.indent = indent;
    return undefined;
  }
  cursor.end = end;
  return end - start > LONGEST_VALUE
    ? resolvePlain(cursor.text.slice(start, end))
    : meaningOf(cursor, start, end, hash);
}
