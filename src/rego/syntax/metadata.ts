import { isMap, listAt, setKey, valueAt } from "../../core/value.js";
import type { Path, Value as Data, ValueMap } from "../../core/value.js";
import { readDocuments } from "../../input/documents.js";
import type { Document } from "../../input/documents.js";
import { attempt, InputError } from "../../input/input-error.js";
import { RegoError } from "../error.js";
import type { Site } from "../error.js";
import type { Metadata } from "./ast.js";
import type { Comment } from "./scanner.js";

type Statement = "package" | "rule" | "import" | "nothing";

const SCOPES: Record<Statement, readonly string[]> = {
  package: ["package", "subpackages"],
  rule: ["rule", "document"],
  import: [],
  nothing: [],
};

/** The `# METADATA` comments of a file, handed out to the statements below them. */
export class MetadataBlocks {
  readonly #blocks: { site: Site; lines: string[] }[] = [];

  constructor(comments: readonly Comment[]) {
    for (const { site, text } of comments) {
      const open = this.#blocks.at(-1);
      if (site.column !== 1) continue;
      if (open && site.line === open.site.line + open.lines.length + 1) open.lines.push(text);
      else if (text.trimStart().startsWith("METADATA")) this.#blocks.push({ site, lines: [] });
    }
  }

  /** The nearest comes first. */
  above({ line }: Site, statement: Statement): Metadata[] {
    const below = this.#blocks.findIndex(({ site }) => site.line > line);
    const blocks = this.#blocks.splice(0, below < 0 ? this.#blocks.length : below);
    return blocks.map(({ site, lines }) => readBlock(site, lines.join("\n"), statement)).toReversed();
  }
}

function readBlock(site: Site, text: string, statement: Statement): Metadata {
  function refuse(reason: string, linesDown = 0): never {
    throw new RegoError("rego_parse_error", `METADATA ${reason}`, { ...site, line: site.line + linesDown });
  }
  const documents = attempt(() => [...readDocuments(Buffer.from(`${text}\n`))]);
  if (documents instanceof InputError) refuse(`is not valid YAML: ${documents.message}`, documents.position?.line);
  const [document] = documents;
  if (!document || !isMap(document.value)) refuse("must be a YAML map");
  const [repeated] = document.repeatedKeys;
  if (repeated) refuse(`repeats the key ${repeated.path.join(".")}`, repeated.position.line);

  const annotations = annotationsOf(document);
  const usual = statement === "rule" && annotations.entrypoint === true ? "document" : statement;
  const scope = typeof annotations.scope === "string" ? annotations.scope : usual;
  if (SCOPES[statement].length === 0) refuse("must stand above the package or a rule");
  if (!SCOPES[statement].includes(scope))
    refuse(`above a ${statement} takes the scope ${SCOPES[statement].join(" or ")}`);
  return { site, scope, annotations: { ...annotations, scope } };
}

function annotationsOf(document: Document): ValueMap {
  const block = withWordsAsText(document, document.value, []);
  const text = (key: string): Data | undefined => {
    const value = valueAt(block, key);
    return value === undefined || typeof value === "string" || value === null ? value : document.sourceAt([key]);
  };
  const fields = {
    scope: text("scope"),
    title: text("title"),
    description: text("description"),
    entrypoint: valueAt(block, "entrypoint"),
    organizations: listAt(block, "organizations"),
    authors: listAt(block, "authors").map(toAuthor),
    related_resources: listAt(block, "related_resources").map((ref) => (typeof ref === "string" ? { ref } : ref)),
    schemas: listAt(block, "schemas").flatMap(toSchemas),
    custom: valueAt(block, "custom"),
    labels: valueAt(block, "labels"),
  };
  const annotations: ValueMap = {};
  for (const [key, value] of Object.entries(fields))
    if (value && (typeof value !== "object" || Object.keys(value).length > 0)) annotations[key] = value;
  return annotations;
}

/** OPA reads these blocks as YAML 1.2, in which `yes` and `off` are text. */
function withWordsAsText(document: Document, value: Data, path: Path): Data {
  if (Array.isArray(value)) return value.map((item, index) => withWordsAsText(document, item, [...path, index]));
  if (isMap(value)) {
    const map: ValueMap = {};
    for (const [key, item] of Object.entries(value)) setKey(map, key, withWordsAsText(document, item, [...path, key]));
    return map;
  }
  const written = typeof value === "boolean" ? document.sourceAt(path) : undefined;
  return written === undefined || /^(?:true|false)$/i.test(written) ? value : written;
}

function toAuthor(author: Data): Data {
  if (typeof author !== "string") return author;
  const words = author.trim().split(/\s+/);
  const email = /^<(.*)>$/.exec(words.at(-1) ?? "")?.[1];
  const name = (email === undefined ? words : words.slice(0, -1)).join(" ");
  return { ...(name && { name }), ...(email && { email }) };
}

function toSchemas(pair: Data): Data[] {
  return Object.entries(isMap(pair) ? pair : {}).map(([path, schema]) => ({
    path: namesIn(path),
    ...(typeof schema === "string" ? { schema: namesIn(schema) } : { definition: schema }),
  }));
}

function namesIn(reference: string): string[] {
  return [...reference.matchAll(/"([^"]*)"|\w+/g)].map(([name, quoted]) => quoted ?? name);
}
