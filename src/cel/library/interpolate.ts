import { fail } from "../errors.js";
import { meteredRelease, step } from "../limits.js";
import { CelList, CelMap, Duration, kindOf, Opaque, Timestamp, Uint } from "../values.js";
import type { CelValue } from "../values.js";
import { formatDouble, withTwoDigitExponent } from "./conversions.js";
import { formatDuration, formatTimestamp } from "./time.js";

const ESCAPED = '\x07\b\f\n\r\t\v\\"';
const ESCAPE_LETTERS = 'abfnrtv\\"';
const RADIXES: Record<string, number> = { d: 10, b: 2, o: 8, x: 16 };

export function quote(text: string): string {
  const characters = Array.from(text, (character) => {
    const letter = ESCAPE_LETTERS[ESCAPED.indexOf(character)];
    return letter === undefined ? character : `\\${letter}`;
  });
  return `"${characters.join("")}"`;
}

function asText(value: CelValue): string {
  step();
  if (typeof value === "number") return formatDouble(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint) return String(value.value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof Timestamp) return formatTimestamp(value);
  if (value instanceof Duration) return formatDuration(value);
  if (value instanceof CelList) return `[${value.items.map(asLiteral).join(", ")}]`;
  if (value instanceof CelMap) {
    const entries = value.entries().map(([key, item]) => `${asLiteral(key)}:${asLiteral(item)}`);
    return `{${entries.toSorted().join(", ")}}`;
  }
  return value instanceof Opaque && value.kind === "type" ? value.identity : fail(`%s does not take ${value.kind}`);
}

/** Kubernetes has an early version of `format`, which writes the items of a list or a map as CEL. */
function asLiteral(value: CelValue): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "number") return Number.isFinite(value) ? value.toFixed(6) : quote(formatDouble(value));
  if (value instanceof Uint8Array) return `b${quote(asText(value))}`;
  return value instanceof Timestamp || value instanceof Duration ? `${value.kind}("${asText(value)}")` : asText(value);
}

/** Before this minor release, the × of an exponent has a narrow space on each side. */
const TIGHT_EXPONENT_SINCE = 33;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** The server writes a double as American English does in print: `1,234.50`, or `1.234500×10⁰³`. */
function forReaders(value: number, verb: "f" | "e", precision: number): string {
  const digits = { minimumFractionDigits: precision, maximumFractionDigits: precision };
  if (!Number.isFinite(value)) return value.toLocaleString("en-US").padStart(verb === "e" ? precision : 0);
  // Given a number, Intl would round its shortest spelling. A long one is close to the exact value.
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion, oxc/number-arg-out-of-range -- both branches spell a number
  const exact = (Math.abs(value) < 1e21 ? value.toFixed(100) : String(BigInt(value))) as `${number}`;
  if (verb === "f") return new Intl.NumberFormat("en-US", { ...digits, roundingMode: "halfEven" }).format(exact);
  const [mantissa, exponent = ""] = withTwoDigitExponent(value.toExponential(6)).split("e");
  const raised = exponent
    .replace("+", "")
    .replace("-", "⁻")
    .replaceAll(/\d/g, (digit) => SUPERSCRIPTS.charAt(Number(digit)));
  const times = meteredRelease() < TIGHT_EXPONENT_SINCE ? "\u202f×\u202f" : "×";
  // The precision is taken for a width.
  return `${mantissa}${times}10${raised}`.padStart(precision);
}

function applyVerb(verb: string, precision: number, value: CelValue): string {
  if (verb === "s") return asText(value);
  if (verb === "X") return applyVerb("x", precision, value).toUpperCase();
  const whole = value instanceof Uint ? value.value : value;
  if (typeof whole === "bigint" && verb in RADIXES) return whole.toString(RADIXES[verb]);
  if (typeof value === "boolean" && verb === "b") return value ? "1" : "0";
  if ((typeof value === "string" || value instanceof Uint8Array) && verb === "x")
    return Buffer.from(value).toString("hex");
  const number = typeof value === "string" && /^(?:NaN|-?Infinity)$/.test(value) ? Number(value) : value;
  if (typeof number === "number" && (verb === "f" || verb === "e")) return forReaders(number, verb, precision);
  return fail(`%${verb} does not take ${kindOf(value)}`);
}

/** `"%s has %d".format([name, count])`. */
export function interpolate(template: string, { items }: CelList): string {
  let next = 0;
  return template.replaceAll(/%(?:\.(\d+))?(.?)/gs, (whole, precision: string | undefined, verb: string) => {
    if (whole === "%%") return "%";
    const value = items[next++];
    if (value === undefined) return fail("format has too few arguments");
    return applyVerb(verb, Math.min(Number(precision ?? 6), 100), value);
  });
}
