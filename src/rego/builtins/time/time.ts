import { fail, wrongType } from "../../error.js";
import { fromInteger, toInteger } from "../../values/decimal.js";
import { ARRAY, isArray, isNumber, NUMBER, STRING } from "../../values/value.js";
import type { RegoNumber, Value } from "../../values/value.js";
import { array, contextual, either, int, number, pure, string } from "../builtin.js";
import type { Builtin, Builtins } from "../builtin.js";
import { BILLION, daysIn, toNanoseconds, WEEKDAYS, withinRange } from "./calendar.js";
import type { Zoned } from "./calendar.js";
import { formatTime } from "./layout.js";
import { parseTime } from "./parse-time.js";
import { inZone, secondsIn, zoneNamed } from "./zones.js";
import type { Zone } from "./zones.js";

/** Nanoseconds since 1970, or `[nanoseconds, zone, layout]`. */
type Operand = RegoNumber | readonly Value[];

const moment = either(number, array);

function read(operand: Operand): { nanoseconds: bigint; zone: Zone; layout: string } {
  const [written, zone = "", layout = ""] = isArray(operand) ? operand : [operand];
  if (!isNumber(written) || typeof zone !== "string" || typeof layout !== "string")
    wrongType("a time must be a number, or an array of a number and a zone");
  return {
    nanoseconds: withinRange(toInteger(written) ?? fail("a time must be a whole number")),
    zone: zoneNamed(zone),
    layout,
  };
}

function part(result: number, pick: (time: Zoned, layout: string) => Value | undefined): Builtin {
  return pure([moment], result, (operand) => {
    const { nanoseconds, zone, layout } = read(operand);
    return pick(inZone(nanoseconds, zone), layout);
  });
}

function addDate(operand: Operand, years: number, months: number, days: number): Value {
  const { nanoseconds, zone } = read(operand);
  const time = inZone(nanoseconds, zone);
  const seconds = secondsIn(
    { ...time, year: time.year + years, month: time.month + months, day: time.day + days },
    zone,
  );
  return fromInteger(toNanoseconds(seconds, time.nanosecond));
}

/** Years down to seconds, by the calendar of the first time's zone. */
function difference(first: Operand, second: Operand): number[] {
  const [a, b] = [read(first), read(second)];
  const [earlier, later] = a.nanoseconds <= b.nanoseconds ? [a, b] : [b, a];
  const [from, to] = [inZone(earlier.nanoseconds, a.zone), inZone(later.nanoseconds, a.zone)];
  const units = [
    ["second", 60],
    ["minute", 60],
    ["hour", 24],
    ["day", daysIn(from.year, from.month)],
    ["month", 12],
    ["year", 0],
  ] as const;
  let borrowed = 0;
  const amounts = units.map(([unit, size]) => {
    const amount = to[unit] - from[unit] - borrowed;
    borrowed = amount < 0 ? 1 : 0;
    return amount + borrowed * size;
  });
  return amounts.toReversed();
}

const NANOSECONDS = new Map(
  Object.entries({
    ns: 1n,
    us: 1000n,
    µs: 1000n,
    μs: 1000n,
    ms: 1_000_000n,
    s: BILLION,
    m: 60n * BILLION,
    h: 3600n * BILLION,
    d: 86_400n * BILLION,
    w: 7n * 86_400n * BILLION,
    y: 365n * 86_400n * BILLION,
  }),
);

function parseDuration(text: string): Value {
  const unsigned = text.replace(/^[-+]/, "");
  if (unsigned === "0") return 0;
  if (unsigned === "") fail("the duration is empty");
  let total = 0n;
  for (const [written, whole = "", fraction = "", unit = ""] of unsigned.matchAll(/(\d*)(?:\.(\d*))?([^\d.]*)/g)) {
    if (written === "") break;
    const size = NANOSECONDS.get(unit);
    if (size === undefined || whole + fraction === "") fail("each part of a duration needs a number and a known unit");
    total += (BigInt(whole + fraction) * size) / 10n ** BigInt(fraction.length);
  }
  const signed = text.startsWith("-") ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? fromInteger(signed) : fail("the duration is longer than 292 years");
}

export const TIME: Builtins = {
  "time.now_ns": contextual([], NUMBER, ({ once }) => once("time.now_ns", () => BigInt(Date.now()) * 1_000_000n)),
  "time.parse_ns": pure([string, string], NUMBER, (layout, text) => fromInteger(parseTime(layout, text))),
  "time.parse_rfc3339_ns": pure([string], NUMBER, (text) => fromInteger(parseTime("RFC3339", text))),
  "time.parse_duration_ns": pure([string], NUMBER, parseDuration),
  "time.date": part(ARRAY, ({ year, month, day }) => [year, month, day]),
  "time.clock": part(ARRAY, ({ hour, minute, second }) => [hour, minute, second]),
  "time.weekday": part(STRING, ({ weekday }) => WEEKDAYS[weekday]),
  "time.format": part(STRING, (time, layout) => formatTime(time, layout || "RFC3339Nano")),
  "time.add_date": pure([moment, int, int, int], NUMBER, addDate),
  "time.diff": pure([moment, moment], ARRAY, difference),
};
