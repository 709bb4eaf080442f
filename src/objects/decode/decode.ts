import { reserve } from "../../core/memory.js";
import { isMap, setKey } from "../../core/value.js";
import type { Path, Value, ValueMap } from "../../core/value.js";
import { LONGEST_KEY } from "../apply/size.js";
import { invalidValue, wrongType } from "../fault.js";
import type { Fault } from "../fault.js";
import { isEncrypted, isUnknownValue, SHORTEST_UNKNOWN } from "../unknown-values.js";
import { decodeLeaf, describeMismatch, ZERO_OF } from "./leaves.js";
import { ambiguousItems, arePlainlyDistinct } from "./list-keys.js";
import type { Field, Leaf, Schema, Struct } from "./schema.js";
import { diagnose } from "./unknown-field.js";
import type { Frame } from "./unknown-field.js";

export interface Decoding {
  /**
   * A copy as Go holds it. Nulls, empty lists and maps, and the zero values that Go omits are absent.
   * The structs and scalars that Go always writes are present. Quantities are in their canonical form.
   */
  value: ValueMap;
  faults: Fault[];
  /** The fields that the faults have left empty, or filled with a guess. Later stages say nothing of them. */
  spoiled: Path[];
  /** The values that are encrypted, or otherwise not known. */
  unknown: Path[];
  /** False if the object is small, and has nothing that one way of applying treats otherwise than another. */
  dependsOnMethod: boolean;
}

/**
 * `server-side` adds the rules of that way of applying, and `patched` those of a client-side update.
 * `stored` passes over unknown fields, with no guess.
 */
export type DecodeMode = "strict" | "server-side" | "patched" | "stored";

/** Go's JSON takes up to six bytes for a character, so less text than this fits in kubectl's annotation. */
const SURELY_SMALL = 20_000;

export function decode(written: ValueMap, struct: Struct, mode: DecodeMode = "strict"): Decoding {
  const decoder = new Decoder(isEncrypted(written), mode);
  const value = decoder.struct(written, struct);
  const { faults, spoiled, unknown, dependsOnMethod, characters } = decoder;
  return { value, faults, spoiled, unknown, dependsOnMethod: dependsOnMethod || characters > SURELY_SMALL };
}

function zeroOf(schema: Schema): Value {
  if (schema.sort === "struct") return withZeros({}, schema);
  if ("item" in schema) return schema.sort === "list" ? [] : {};
  return ZERO_OF[schema.sort];
}

function withZeros(value: ValueMap, struct: Struct): ValueMap {
  for (const { name, schema } of struct.alwaysWritten) value[name] ??= zeroOf(schema);
  return value;
}

function isOmitted(value: Value, { row, schema, isDropped }: Field): boolean {
  if (isDropped) return true;
  if (Array.isArray(value)) return value.length === 0 && schema.sort === "list";
  if (schema.sort === "map") return isEmpty(value);
  return !value && (row.zero === "omitted" || schema.sort === "bytes");
}

function isEmpty(map: Value): boolean {
  if (isMap(map)) for (const _ in map) return false;
  return true;
}

class Decoder {
  readonly faults: Fault[] = [];
  readonly spoiled: Path[] = [];
  readonly unknown: Path[] = [];
  dependsOnMethod = false;
  characters = 0;
  readonly #path: (string | number)[] = [];
  readonly #frames: Frame[] = [];

  constructor(
    readonly isInEncryptedObject: boolean,
    readonly mode: DecodeMode,
  ) {}

  struct(written: ValueMap, struct: Struct): ValueMap {
    const frame = { struct, written, depth: this.#path.length };
    const { fields } = struct;
    reserve();
    const decoded: ValueMap = {};
    this.#frames.push(frame);
    for (const key in written) {
      const known = fields.get(key);
      const given = written[key] ?? null;
      this.characters += key.length;
      // Most fields hold a short string, which needs no more than this.
      if (known?.isPlainString && typeof given === "string" && given !== "" && given.length < SHORTEST_UNKNOWN) {
        this.characters += given.length;
        decoded[key] = given;
        continue;
      }
      this.#path.push(key);
      const field = known ?? this.#guessField(frame);
      if (given === null) this.dependsOnMethod = true;
      else if (field) {
        const value = this.#value(given, field.schema);
        if (field.identify && this.mode === "server-side" && Array.isArray(given)) this.#checkItems(given, field);
        if (value !== undefined && !isOmitted(value, field)) decoded[field.name] = value;
      }
      this.#path.pop();
    }
    this.#frames.pop();
    return withZeros(decoded, struct);
  }

  #value(written: Value, schema: Schema): Value | undefined {
    if (typeof written === "string") {
      this.characters += written.length;
      if (isUnknownValue(written, this.isInEncryptedObject)) {
        this.unknown.push([...this.#path]);
        return /^(?:string|bytes|int-or-string|any)$/.test(schema.sort) ? written : undefined;
      }
      if (schema.sort === "string") return written;
    }
    if (schema.sort === "struct") return isMap(written) ? this.struct(written, schema) : this.#guess(written, schema);
    if (!("item" in schema)) return this.#leaf(written, schema);
    if (schema.sort === "list") {
      if (!Array.isArray(written)) return this.#guess(written, schema);
      const items: Value[] = [];
      for (let index = 0; index < written.length; index++)
        items.push(this.#item(written[index] ?? null, index, schema.item));
      return items;
    }
    if (!isMap(written)) return this.#guess(written, schema);
    const decoded: ValueMap = {};
    for (const key in written) setKey(decoded, key, this.#item(written[key] ?? null, key, schema.item));
    return decoded;
  }

  #item(written: Value, step: string | number, schema: Schema): Value {
    reserve();
    this.characters += typeof step === "string" ? step.length + 1 : 1;
    if (typeof step === "string" && step.length > LONGEST_KEY) this.dependsOnMethod = true;
    if (written === null) {
      this.dependsOnMethod = true;
      return zeroOf(schema);
    }
    this.#path.push(step);
    const value = this.#value(written, schema) ?? zeroOf(schema);
    this.#path.pop();
    return value;
  }

  #leaf(written: Value, schema: Schema & { sort: Leaf }): Value | undefined {
    const { sort } = schema;
    if (sort === "any" || Array.isArray(written)) this.dependsOnMethod = true;
    const isServerSide = this.mode === "server-side";
    const value = isServerSide && sort === "bytes" && Array.isArray(written) ? undefined : decodeLeaf(written, sort);
    if (value !== undefined) return value;

    const wrapped = sort === "int32" ? decodeLeaf(written, "int64") : undefined;
    if (typeof wrapped !== "number") return this.#guess(written, schema);
    this.dependsOnMethod = true;
    if (!isServerSide && this.mode !== "patched") return this.#guess(written, schema);
    // Where the server merges, it keeps the low 32 bits, and says nothing.
    this.faults.push({
      check: wrongType,
      path: [...this.#path],
      ...describeMismatch(written, schema),
      isWarning: true,
    });
    return wrapped | 0;
  }

  #checkItems(items: Value[], field: Field): void {
    if (arePlainlyDistinct(items, field)) return;
    for (const { index, problem, fix } of ambiguousItems(items, field)) {
      this.faults.push({ check: invalidValue, path: [...this.#path, index], problem, fix, isRepeat: true });
      this.dependsOnMethod = true;
    }
  }

  /** Reports a value of the wrong type, and gives what was probably meant, so that no other rule trips over it. */
  #guess(written: Value, schema: Schema): Value | undefined {
    const path = [...this.#path];
    const fault: Fault = { check: wrongType, path, ...describeMismatch(written, schema) };
    this.faults.push(fault);
    this.spoiled.push(path);

    // A field that is indented too far becomes a value of the map before it, such as a label.
    const [key, frame] = [String(path.at(-1)), this.#frames.at(-1)];
    if (frame && frame.depth === path.length - 2 && typeof written === "object" && frame.struct.fields.has(key)) {
      fault.fix = `It belongs beside ${path.at(-2)}, not under it. Indent it less.`;
      this.spoiled.push([...path.slice(0, -2), key]);
    }

    const quiet = new Decoder(this.isInEncryptedObject, "stored");
    if (schema.sort === "list") return [quiet.#item(written, 0, schema.item)];
    if (Array.isArray(written)) return written[0] ? quiet.#value(written[0], schema) : undefined;
    if (isMap(written)) return undefined;
    if (schema.sort === "string") return String(written);
    if (schema.sort === "boolean") return String(written).toLowerCase() === "true";
    return schema.sort.startsWith("int") && /^-?\d{1,9}$/.test(String(written)) ? Number(written) : undefined;
  }

  /** Reports an unknown field, and gives the one that it is a slip for. */
  #guessField(frame: Frame): Field | undefined {
    if (this.mode === "stored") return undefined;
    // OpenAPI describes a struct without fields as any map, and server-side apply goes by that.
    if (frame.struct.fields.size === 0 && this.mode === "server-side") {
      this.dependsOnMethod = true;
      return undefined;
    }
    const path = [...this.#path];
    if (this.isInEncryptedObject && path.length === 1 && path[0] === "sops") return undefined;
    const { fault, meant, home } = diagnose(path, this.#frames, frame);
    this.faults.push(fault);
    const holder = path.slice(0, -1);
    if (home) this.spoiled.push(home);
    else if (meant) this.spoiled.push([...holder, meant.name]);
    else if (!fault.isWarning) {
      // With no key that is known, the whole map is of another shape than its field.
      const isAlien = [...frame.struct.fields.keys()].every((name) => !Object.hasOwn(frame.written, name));
      this.spoiled.push(isAlien ? holder : path);
    }
    return meant;
  }
}
