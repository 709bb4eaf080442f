import { roundToEven } from "../../values/arithmetic.js";
import { formatExponential, formatFixed, formatGeneral, toScientific } from "../../values/decimal.js";
import type { Scientific } from "../../values/decimal.js";

const USUAL_PRECISION = 6;
const FRACTION_BITS = 52;

/** The digits of a float that is not negative. Undefined if the verb is not one for floats. */
export function writeFloat(
  magnitude: number,
  verb: string,
  precision: number | undefined,
  isSharp: boolean,
): string | undefined {
  if (!/^[befgvxEFGX]$/.test(verb)) return undefined;
  const text = writeDigits(magnitude, verb.toLowerCase(), precision);
  const whole =
    isSharp && verb !== "b" ? withPoint(text, "gGx".includes(verb) ? (precision ?? USUAL_PRECISION) : 0) : text;
  return verb === verb.toLowerCase() ? whole : whole.toUpperCase();
}

function writeDigits(magnitude: number, verb: string, precision: number | undefined): string {
  const shortest = toScientific(String(magnitude));
  const power = shortest.exponent + shortest.digits.length - 1;
  const decimals = precision ?? USUAL_PRECISION;
  if (verb === "f") return formatFixed(rounded(magnitude, decimals), decimals);
  if (verb === "e") return formatExponential(rounded(magnitude, decimals - power), decimals);
  if (verb === "x") return hexadecimal(magnitude, precision);
  if (verb === "b") return binary(magnitude);
  if (precision === undefined) return formatGeneral(shortest);
  const significant = Math.max(precision, 1);
  return formatGeneral(rounded(magnitude, significant - 1 - power), significant);
}

/** The flag # keeps the point, and fills up to `significant` characters with zeros. */
function withPoint(text: string, significant: number): string {
  const [mantissa = "", exponent = ""] = text.split(text.startsWith("0x") ? /(?=p)/ : /(?=e)/);
  const written = mantissa === "0" ? 1 : mantissa.replace(".", "").replace(/^0+/, "").length;
  return mantissa + (mantissa.includes(".") ? "" : ".") + "0".repeat(Math.max(0, significant - written)) + exponent;
}

/** The float is exactly `mantissa` times two to the `exponent`. */
function decompose(magnitude: number): { mantissa: bigint; exponent: number } {
  const [bits = 0n] = new BigUint64Array(Float64Array.of(magnitude).buffer);
  const biased = Number(bits >> BigInt(FRACTION_BITS));
  const leadingOne = biased === 0 ? 0n : 1n << BigInt(FRACTION_BITS);
  return {
    mantissa: BigInt.asUintN(FRACTION_BITS, bits) | leadingOne,
    exponent: Math.max(biased, 1) - 1023 - FRACTION_BITS,
  };
}

/** Rounds the float's exact binary value, so 2.675 goes down and a true half goes to the even digit. */
function rounded(magnitude: number, decimals: number): Scientific {
  const { mantissa, exponent } = decompose(magnitude);
  const scale = (sign: number): bigint =>
    (10n ** BigInt(Math.max(0, sign * decimals))) << BigInt(Math.max(0, sign * exponent));
  return toScientific(`${roundToEven(mantissa * scale(1), scale(-1))}e${-decimals}`);
}

function binary(magnitude: number): string {
  const { mantissa, exponent } = decompose(magnitude);
  return `${mantissa}p${exponent < 0 ? "" : "+"}${exponent}`;
}

/** `0x1.4p+01`. */
function hexadecimal(magnitude: number, precision: number | undefined): string {
  const { mantissa, exponent } = decompose(magnitude);
  const places = precision ?? FRACTION_BITS / 4;
  const leadingBit = mantissa.toString(2).length - 1;
  const digits = roundToEven(mantissa << BigInt(4 * places), 1n << BigInt(leadingBit))
    .toString(16)
    .padStart(places + 1, "0");
  const isCarried = digits.startsWith("2");
  const power = mantissa === 0n ? 0 : exponent + leadingBit + Number(isCarried);
  const fraction = precision === undefined ? digits.slice(1).replace(/0+$/, "") : digits.slice(1);
  return `0x${mantissa === 0n ? 0 : 1}${fraction && "."}${fraction}p${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}
