import { reserve } from "../../core/memory.js";
import { orRegoError, RegoError } from "../error.js";
import { dottedPath } from "./ast.js";
import type { Body, Import, Module, RegoVersion, Term } from "./ast.js";
import { Cursor, FUTURE_KEYWORDS } from "./cursor.js";
import { ExpressionParser } from "./expression-parser.js";
import { MetadataBlocks } from "./metadata.js";
import { parseRules } from "./rule-parser.js";
import { scan } from "./scanner.js";
import type { Scanned } from "./scanner.js";

/** For its tokens, its tree, and what is compiled from that. */
const BYTES_PER_CHARACTER = 150;

/** With `auto`, v1 is tried first. If neither version reads the file, the one that got further names the fault. */
export function parseModule(file: string, text: string, version: RegoVersion | "auto"): Module {
  reserve(BYTES_PER_CHARACTER * text.length);
  const scanned = scan(asSaved(text), file);
  if (version !== "auto") return readModule(scanned, version);
  const asV1 = orRegoError(() => readModule(scanned, "v1"));
  if (!(asV1 instanceof RegoError)) return asV1;
  const asV0 = orRegoError(() => readModule(scanned, "v0"));
  if (!(asV0 instanceof RegoError)) return asV0;
  const [v0, v1] = [asV0.site, asV1.site];
  throw v0 && v1 && (v0.line - v1.line || v0.column - v1.column) > 0 ? asV0 : asV1;
}

/** A byte order mark and the kind of line end are an editor's doing, and must not change a raw string. */
function asSaved(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
}

export const QUERY_FILE = "query";

/** A query cannot import keywords, so it always has them all. */
export function parseQuery(text: string): Body {
  const cursor = new Cursor(scan(text, QUERY_FILE).tokens, "v1");
  return cursor.parse(() => new ExpressionParser(cursor).body());
}

export function parseSingleTerm(text: string): Term {
  const cursor = new Cursor(scan(text, "term").tokens, "v1");
  return cursor.parse(() => {
    const term = new ExpressionParser(cursor).value();
    return cursor.peek().type === "end" ? term : cursor.unexpected("the end of the term");
  });
}

function readModule({ tokens, comments }: Scanned, version: RegoVersion): Module {
  const cursor = new Cursor(tokens, version);
  const parser = new ExpressionParser(cursor);
  const blocks = new MetadataBlocks(comments);

  return cursor.parse(() => {
    const { site } = cursor.peek();
    cursor.expect("package", "package, which opens every Rego file");
    const packagePath = parsePath(cursor, parser);
    const module: Module = {
      site,
      version,
      packagePath,
      imports: [],
      rules: [],
      metadata: blocks.above(site, "package"),
    };

    while (cursor.peek().type !== "end") {
      const start = cursor.peek().site;
      if (cursor.accept("import")) {
        blocks.above(start, "import");
        module.imports.push(...parseImport(cursor, parser));
      } else {
        const metadata = blocks.above(start, "rule");
        for (const rule of parseRules(cursor, parser)) module.rules.push({ ...rule, metadata });
      }
    }
    blocks.above(cursor.peek().site, "nothing");
    return { ...module, version: cursor.version };
  });
}

function parsePath(cursor: Cursor, parser: ExpressionParser): [string, ...string[]] {
  const start = cursor.peek();
  const head = parser.name();
  const path = dottedPath({ type: "ref", head, keys: parser.keys(), site: head.site });
  return path ?? cursor.reject("a path can only hold names and strings", start);
}

function parseImport(cursor: Cursor, parser: ExpressionParser): Import[] {
  const keyword = cursor.peek(-1);
  const [root, ...path] = parsePath(cursor, parser);
  const alias = cursor.accept("as") ? parser.name().name : undefined;
  if (root === "data" || root === "input") {
    if (alias === "data" || alias === "input") cursor.reject(`an import cannot be named ${alias}`, keyword);
    return [{ site: keyword.site, root, path, alias: alias ?? path.at(-1) ?? root }];
  }

  const name = [root, ...path].join(".");
  const future = /^future\.keywords\.(\w+)$/.exec(name)?.[1] ?? "";
  if (name === "rego.v1") cursor.useV1();
  else if (name === "future.keywords") for (const word of FUTURE_KEYWORDS) cursor.keywords.add(word);
  else if (future === "not") cursor.negatesBodies = true;
  else if (FUTURE_KEYWORDS.includes(future)) cursor.keywords.add(future);
  else cursor.reject(`${name} cannot be imported; a path starts with data or input`, keyword);
  if (future === "every") cursor.keywords.add("in");
  if (alias) cursor.reject(`${name} cannot be given another name`, keyword);
  return [];
}
