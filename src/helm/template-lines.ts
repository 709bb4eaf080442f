import { groupBy, once, remember } from "../core/collections.js";
import type { ObjectRef, Position } from "../core/finding.js";
import { reserve } from "../core/memory.js";
import type { Path } from "../core/value.js";
import { Source } from "../input/source.js";
import type { Excerpt } from "../input/yaml/locate.js";

// A template is no YAML, so a rendered field is found in it by its keys, line by line.

interface KeyLine {
  key: string;
  start: number;
  keyEnd: number;
  end: number;
  indent: number;
  words: string[];
}

const BYTES_PER_LINE = 500;

/** Lines that belong together: a document, or what is indented below a key. */
class Block {
  /** Its outermost keys, each with the lines below it. */
  readonly fields = once(() => {
    const indent = this.lines.reduce((least, line) => Math.min(least, line.indent), Infinity);
    const fields: { line: KeyLine; below: Block }[] = [];
    for (const line of this.lines) {
      reserve(BYTES_PER_LINE);
      if (line.indent === indent) fields.push({ line, below: new Block() });
      else fields.at(-1)?.below.lines.push(line);
    }
    return groupBy(fields, ({ line }) => line.key);
  });

  constructor(readonly lines: KeyLine[] = []) {}
}

function documentsOf(text: string): Block[] {
  const documents = [new Block()];
  for (const match of text.matchAll(/^---|^([ \t]*(?:- +)*)(["']?)([\w./-]+)\2:(?=\s|$)(.*)/gm)) {
    reserve(BYTES_PER_LINE);
    const [line, lead, , key, rest = ""] = match;
    if (lead === undefined || key === undefined) {
      documents.push(new Block());
      continue;
    }
    const [start, end, words] = [match.index + lead.length, match.index + line.length, rest.split(/[\s"']+/)];
    documents.at(-1)?.lines.push({ key, start, keyEnd: end - rest.length, end, indent: lead.length, words });
  }
  return documents.filter(({ lines }) => lines.length > 0);
}

/** Makes a way to the documents in which a line of this sort has a word, or to all of them if none has. */
function byWord(documents: readonly Block[], fits: (line: KeyLine) => boolean): (word: string) => readonly Block[] {
  const index = new Map<string, Block[]>();
  for (const document of documents) {
    for (const word of new Set(document.lines.filter(fits).flatMap(({ words }) => words))) {
      if (!index.has(word)) index.set(word, []);
      index.get(word)?.push(document);
    }
  }
  return (word) => index.get(word) ?? documents;
}

/** Finds fields in one template. It is read once, however many are asked for. */
export class TemplateLines {
  readonly #source: Source;
  readonly #ofKind: (kind: string) => readonly Block[];
  readonly #named = remember((documents: readonly Block[]) => byWord(documents, ({ key }) => key === "name"));

  constructor(text: string) {
    this.#source = new Source(text);
    this.#ofKind = byWord(documentsOf(text), ({ key, indent }) => key === "kind" && indent === 0);
  }

  /** The deepest key of `path` that the template spells out, and no line at all where several documents could be meant. */
  locate(ref: ObjectRef, path: Path, excerpt: Excerpt): Position | undefined {
    const [document, another] = this.#named(this.#ofKind(ref.kind))(ref.name);
    if (!document || another) return undefined;

    let [scope, found, isExact] = [document, document.lines[0], path.length > 0];
    for (const step of path.filter((one) => typeof one === "string")) {
      const fields = scope.fields().get(step) ?? [];
      const chosen = step === "apiVersion" ? fields.filter(({ line }) => line.words.includes(ref.apiVersion)) : [];
      const [field, twin] = chosen.length > 0 ? chosen : fields;
      isExact = field !== undefined && !twin;
      if (!field || twin) break;
      [scope, found] = [field.below, field.line];
    }
    return found && this.#source.positionOf(found.start, isExact && excerpt === "field" ? found.end : found.keyEnd);
  }
}
