import { fail } from "../../error.js";

/** A time as a wall clock shows it. */
export interface Civil {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export interface Zoned extends Civil {
  /** From Sunday, 0. */
  weekday: number;
  /** Seconds ahead of UTC. */
  offset: number;
  abbreviation: () => string;
}

export const BILLION = 1_000_000_000n;
export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** Since 1970, as if the clock showed UTC. Fields may overflow: 31 February is in March. */
export function secondsOf({ year, month, day, hour, minute, second }: Omit<Civil, "nanosecond">): number {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const seconds = date.getTime() / 1000 + hour * 3600 + minute * 60 + second;
  return Number.isNaN(seconds) ? outOfRange() : seconds;
}

export function civilAt(seconds: number, nanosecond: number): Civil & { weekday: number } {
  const date = new Date(seconds * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond,
    weekday: date.getUTCDay(),
  };
}

export function daysIn(year: number, month: number): number {
  return civilAt(secondsOf({ year, month: month + 1, day: 0, hour: 0, minute: 0, second: 0 }), 0).day;
}

export function toNanoseconds(seconds: number, nanosecond: number): bigint {
  return withinRange(BigInt(seconds) * BILLION + BigInt(nanosecond));
}

export function withinRange(nanoseconds: bigint): bigint {
  return BigInt.asIntN(64, nanoseconds) === nanoseconds ? nanoseconds : outOfRange();
}

function outOfRange(): never {
  return fail("the time lies outside the years 1678 to 2262");
}
