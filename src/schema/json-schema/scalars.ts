import { isIPv4, isIPv6 } from "node:net";
import type { Value, ValueMap } from "../../core/value.js";
import { isEmail } from "../email.js";
import { compilePattern } from "../re2.js";
import { isDate, isRfc3339 } from "../timestamp.js";
import { parseUrl } from "../url.js";

/** The kind of a fault and its description, both as gojsonschema has them: policies compare and show them. */
export type Fault = [type: string, description: string];

const isTime = (text: string): boolean => isRfc3339(`2000-01-01T${text}`) || isRfc3339(`2000-01-01T${text}Z`);
const isReference = (text: string): boolean => parseUrl(text) !== undefined && !text.includes("\\");
const isUri = (text: string): boolean => isReference(text) && parseUrl(text)?.scheme !== "";
const isPointer = (text: string): boolean => /^(?:\/|$)/.test(text) && !/~(?![01])/.test(text);

/** Any other format passes. */
const FORMATS = new Map(
  Object.entries<(text: string) => boolean>({
    date: isDate,
    time: isTime,
    "date-time": (text) => isRfc3339(text) || isDate(text) || isTime(text),
    hostname: (text) =>
      text.length < 256 && text.split(".").every((label) => /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/i.test(label)),
    email: isEmail,
    "idn-email": isEmail,
    ipv4: isIPv4,
    ipv6: (text) => isIPv6(text) && !text.includes("%"),
    uri: isUri,
    iri: isUri,
    "uri-reference": isReference,
    "iri-reference": isReference,
    uuid: (text) => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text),
    regex: (text) => compilePattern(text) !== undefined,
    "json-pointer": isPointer,
  }),
);

export function limitAt(schema: ValueMap, keyword: string): number | undefined {
  const limit: Value | undefined = schema[keyword];
  return typeof limit === "number" || typeof limit === "bigint" ? Number(limit) : undefined;
}

export function* stringFaults(schema: ValueMap, text: string): Generator<Fault> {
  const { pattern, format } = schema;
  const [least = 0, most = Infinity] = [limitAt(schema, "minLength"), limitAt(schema, "maxLength")];
  const { length } = Array.from(text);
  if (typeof format === "string" && FORMATS.get(format)?.(text) === false)
    yield ["format", `Does not match format '${format}'`];
  if (length < least) yield ["string_gte", `String length must be greater than or equal to ${least}`];
  if (length > most) yield ["string_lte", `String length must be less than or equal to ${most}`];
  if (typeof pattern === "string" && !compilePattern(pattern)?.test(text))
    yield ["pattern", `Does not match pattern '${pattern}'`];
}

export function* numberFaults(schema: ValueMap, number: number | bigint): Generator<Fault> {
  const factor = limitAt(schema, "multipleOf");
  if (factor !== undefined && !isMultiple(number, factor)) yield ["multiple_of", `Must be a multiple of ${factor}`];

  // In draft 4, `exclusiveMaximum: true` changes what `maximum` means.
  const [most, least] = [limitAt(schema, "maximum"), limitAt(schema, "minimum")];
  const below = schema.exclusiveMaximum === true ? most : limitAt(schema, "exclusiveMaximum");
  const above = schema.exclusiveMinimum === true ? least : limitAt(schema, "exclusiveMinimum");
  if (most !== undefined && schema.exclusiveMaximum !== true && number > most)
    yield ["number_lte", `Must be less than or equal to ${most}`];
  if (below !== undefined && number >= below) yield ["number_lt", `Must be less than ${below}`];
  if (least !== undefined && schema.exclusiveMinimum !== true && number < least)
    yield ["number_gte", `Must be greater than or equal to ${least}`];
  if (above !== undefined && number <= above) yield ["number_gt", `Must be greater than ${above}`];
}

/** In decimal, where 0.3 is a multiple of 0.1. */
function isMultiple(number: number | bigint, factor: number): boolean {
  const [a, b] = [toDecimal(number), toDecimal(factor)];
  const least = Math.min(a.exponent, b.exponent);
  return (a.digits * 10n ** BigInt(a.exponent - least)) % (b.digits * 10n ** BigInt(b.exponent - least)) === 0n;
}

function toDecimal(number: number | bigint): { digits: bigint; exponent: number } {
  const [, whole = "0", fraction = "", power = "0"] = /(\d+)\.?(\d*)(?:e(.+))?/.exec(String(number)) ?? [];
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}
