import { remember } from "../../core/collections.js";
import type { Value } from "../../core/value.js";
import { existsIn, fieldsOf, NEWEST_MINOR, typeIn } from "../../k8s/fields.js";
import type { FieldRow } from "../../k8s/fields.js";
import type { PublishedFields } from "../../k8s/openapi.js";
import { identifyBy } from "../apply/merge.js";
import { isDroppedIn } from "./feature-gates.js";

// The table of fields as one release has it, built as far as objects lead into it.

export type Leaf =
  | "string"
  | "boolean"
  | "int32"
  | "int64"
  | "number"
  | "bytes"
  | "quantity"
  | "int-or-string"
  | "time"
  | "micro-time"
  | "any";

export type Schema = { sort: Leaf } | { sort: "list" | "map"; item: Schema } | Struct;

export interface Field {
  name: string;
  row: FieldRow;
  schema: Schema;
  /** Its feature gate is off, so the server decodes it and then drops it. */
  isDropped: boolean;
  /** A string that is kept. */
  isPlainString: boolean;
  /** For a list that server-side apply merges item by item: what tells the items apart. */
  identify: ((item: Value) => string) | undefined;
}

const LEAVES = new Map<string, Leaf>([
  ["string", "string"],
  ["boolean", "boolean"],
  ["int32", "int32"],
  ["int64", "int64"],
  ["number", "number"],
  ["bytes", "bytes"],
  ["api.resource.Quantity", "quantity"],
  ["util.intstr.IntOrString", "int-or-string"],
  ["meta.v1.Time", "time"],
  ["meta.v1.MicroTime", "micro-time"],
  ["meta.v1.FieldsV1", "any"],
  ["runtime.RawExtension", "any"],
  // A CRD's schema is read only where it is validated, since it is large.
  ["apiextensions.v1.JSONSchemaProps", "any"],
]);

/** A port's protocol is the one key of a list that has a default. */
function defaultOfKey(key: string): string {
  return key === "protocol" ? "TCP" : "";
}

export class Struct {
  readonly sort = "struct";
  #fields: Map<string, Field> | undefined;
  #alwaysWritten: Field[] | undefined;

  constructor(
    readonly name: string,
    readonly minor: number,
    /** What the cluster itself publishes, which decides which fields there are. */
    readonly published?: PublishedFields,
  ) {}

  get fields(): ReadonlyMap<string, Field> {
    if (this.#fields) return this.#fields;
    this.#fields = new Map();
    for (const [name, row] of this.#rows()) {
      const schema = schemaOf(typeIn(row, this.minor), this);
      const isDropped = isDroppedIn(this.minor, this.name, name);
      const keys = row.listType === "set" ? [] : row.keys;
      const identify = keys && identifyBy(keys, defaultOfKey);
      const isPlainString = schema.sort === "string" && !isDropped;
      this.#fields.set(name, { name, row, schema, isDropped, isPlainString, identify });
    }
    return this.#fields;
  }

  /** The fields that a decoded object has even if its manifest lacks them. */
  get alwaysWritten(): readonly Field[] {
    return (this.#alwaysWritten ??= [...this.fields.values()].filter(({ row }) => row.zero === "written"));
  }

  /** Whether its fields are known for sure, which after the newest release of the table takes the cluster's word. */
  get isKnownWhole(): boolean {
    return this.minor <= NEWEST_MINOR || this.published?.types[this.name] !== undefined;
  }

  #rows(): [string, FieldRow][] {
    const known = fieldsOf(this.name) ?? new Map<string, FieldRow>();
    const published = this.published?.types[this.name];
    const usual = [...known].filter(([, row]) => existsIn(row, this.minor));
    if (!published) return usual;
    // The rules rely on the table's types, and on the fields that every decoded object has.
    const unlisted = usual.filter(([name, row]) => row.zero === "written" && !Object.hasOwn(published, name));
    const listed = Object.entries(published).map(([name, type]): [string, FieldRow] => {
      const row = known.get(name);
      const mayBeRenamed = row && this.minor > NEWEST_MINOR && formOf(type) === formOf(row.type);
      return [name, row && !mayBeRenamed ? row : { ...row, type, earlier: undefined }];
    });
    return [...listed, ...unlisted];
  }
}

/** A type without the name of its struct, such as `[]struct`. */
function formOf(type: string): string {
  const name = type.replace(/^(?:\[\]|map:)+/, "");
  return LEAVES.has(name) ? type : `${type.slice(0, type.length - name.length)}struct`;
}

const structsOf = remember((published: PublishedFields | undefined) =>
  remember((minor: number) => remember((type: string) => new Struct(type, minor, published))),
);

export function structOf(type: string, minor: number, published?: PublishedFields): Struct {
  return structsOf(published)(minor)(type);
}

function schemaOf(type: string, owner: Struct): Schema {
  if (type.startsWith("[]")) return { sort: "list", item: schemaOf(type.slice(2), owner) };
  if (type.startsWith("map:")) return { sort: "map", item: schemaOf(type.slice(4), owner) };
  const leaf = LEAVES.get(type);
  return leaf ? { sort: leaf } : structOf(type, owner.minor, owner.published);
}
