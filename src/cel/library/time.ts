import { rememberRecent } from "../../core/collections.js";
import { isRfc3339 } from "../../schema/timestamp.js";
import { fail } from "../errors.js";
import { checkedInt, Duration, Timestamp } from "../values.js";
import { forEachOf } from "./functions.js";
import type { Functions } from "./functions.js";

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
const UNITS: Record<string, bigint> = { ns: 1n, us: 1000n, ms: MILLISECOND, s: SECOND, m: MINUTE, h: HOUR };
/** The years 1 to 9999. */
const EARLIEST = -62_135_596_800n * SECOND;
const END = 253_402_300_800n * SECOND;

/** As Go reads it, such as `1h30m` or `-1.5s`. */
export function parseDuration(text: string): Duration | undefined {
  const body = text.replace(/^[+-]/, "").replaceAll(/[µμ]/g, "u");
  if (body === "0") return new Duration(0n);
  let [total, length] = [0n, 0];
  for (const [part, whole, fraction = "", unit = ""] of body.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?([num]?s|m|h)/gy)) {
    total += (BigInt(`${whole}${fraction}`) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    length += part.length;
  }
  if (text.startsWith("-")) total = -total;
  return length > 0 && length === body.length && BigInt.asIntN(64, total) === total ? new Duration(total) : undefined;
}

/** RFC 3339, to the nanosecond. */
export function parseTimestamp(text: string): Timestamp | undefined {
  if (!isRfc3339(text)) return undefined;
  const fraction = /[.,](\d+)/.exec(text)?.[1] ?? "";
  const milliseconds = Date.parse(text.replace(/[.,]\d+/, "").replace(/T(\d:)/, "T0$1"));
  if (Number.isNaN(milliseconds)) return undefined;
  const nanoseconds = BigInt(milliseconds) * MILLISECOND + BigInt(fraction.padEnd(9, "0").slice(0, 9));
  return nanoseconds >= EARLIEST && nanoseconds < END ? new Timestamp(nanoseconds) : undefined;
}

export function timestampAt(nanoseconds: bigint): Timestamp {
  return nanoseconds >= EARLIEST && nanoseconds < END ? new Timestamp(nanoseconds) : fail("a time is out of range");
}

const durationOf = (nanoseconds: bigint): Duration => new Duration(checkedInt(nanoseconds));

/** Rounded down, also before 1970. */
const unitsSince1970 = ({ nanoseconds }: Timestamp, unit: bigint): bigint =>
  (nanoseconds - EARLIEST) / unit + EARLIEST / unit;

const fractionOf = (nanoseconds: bigint): string =>
  `.${String(nanoseconds % SECOND).padStart(9, "0")}`.replace(/\.?0*$/, "");

export function formatTimestamp(time: Timestamp): string {
  const whole = new Date(Number(unitsSince1970(time, MILLISECOND))).toISOString().slice(0, 19);
  return `${whole}${fractionOf(time.nanoseconds - EARLIEST)}Z`;
}

/** By way of a double, as on the server. */
export function formatDuration({ nanoseconds }: Duration): string {
  const seconds = Number(nanoseconds / SECOND) + Number(nanoseconds % SECOND) / 1e9;
  return `${String(seconds).includes("e") ? seconds.toFixed(9).replace(/0+$/, "") : seconds}s`;
}

const offsetWriter = rememberRecent((timeZone) => {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
});

/** A date whose UTC fields are those of the clock in `zone`, which is a name or an offset such as `-02:30`. */
function clockIn(time: Timestamp, zone: string): Date {
  const instant = Number(unitsSince1970(time, MILLISECOND));
  const offset = zone.includes(":") ? zone : offsetWriter(zone || "UTC")?.format(instant);
  if (offset === undefined) return fail("the time zone is not known");
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-]?)(\d+):(\d+)(?::(\d+))?$/.exec(offset) ?? [];
  const shift = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
  const clock = new Date(sign === "-" ? instant - shift : instant + shift);
  return Number.isNaN(clock.getTime()) ? fail("the time zone is not known") : clock;
}

const CLOCK_FIELDS: Record<string, (clock: Date) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDate: (clock) => clock.getUTCDate(),
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / 86_400_000,
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

const DURATION_FIELDS = { getHours: HOUR, getMinutes: MINUTE, getSeconds: SECOND, getMilliseconds: MILLISECOND };

export const timeFunctions = (): Functions => ({
  "timestamp(string): timestamp": (text: string) => parseTimestamp(text) ?? fail("a string is not a timestamp"),
  "timestamp(int): timestamp": (seconds: bigint) => timestampAt(seconds * SECOND),
  "duration(string): duration": (text: string) => parseDuration(text) ?? fail("a string is not a duration"),
  "int(timestamp): int": (time: Timestamp) => unitsSince1970(time, SECOND),
  "int(duration): int": ({ nanoseconds }: Duration) => nanoseconds,
  "string(timestamp): string": formatTimestamp,
  "string(duration): string": formatDuration,
  "+(timestamp, duration): timestamp": (a: Timestamp, b: Duration) => timestampAt(a.nanoseconds + b.nanoseconds),
  "+(duration, timestamp): timestamp": (a: Duration, b: Timestamp) => timestampAt(a.nanoseconds + b.nanoseconds),
  "+(duration, duration): duration": (a: Duration, b: Duration) => durationOf(a.nanoseconds + b.nanoseconds),
  "-(timestamp, duration): timestamp": (a: Timestamp, b: Duration) => timestampAt(a.nanoseconds - b.nanoseconds),
  "-(timestamp, timestamp): duration": (a: Timestamp, b: Timestamp) => durationOf(a.nanoseconds - b.nanoseconds),
  "-(duration, duration): duration": (a: Duration, b: Duration) => durationOf(a.nanoseconds - b.nanoseconds),
  ...forEachOf(Object.entries(CLOCK_FIELDS), ([name, read]) => ({
    [`(timestamp).${name}(): int`]: (time: Timestamp) => BigInt(read(clockIn(time, "00:00"))),
    [`(timestamp).${name}(string): int`]: (time: Timestamp, zone: string) => BigInt(read(clockIn(time, zone))),
  })),
  ...forEachOf(Object.entries(DURATION_FIELDS), ([name, unit]) => ({
    [`(duration).${name}(): int`]: ({ nanoseconds }: Duration) => nanoseconds / unit,
  })),
});
