import { MONTHS, secondsOf, WEEKDAYS } from "./calendar.js";
import type { Zoned } from "./calendar.js";

// A Go layout shows how one fixed time would be written: Mon Jan 2 15:04:05 MST 2006.

const FIELD =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|_2(?!006)|__2|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

const NAMED_LAYOUTS = new Map(
  Object.entries({
    ANSIC: "Mon Jan _2 15:04:05 2006",
    UnixDate: "Mon Jan _2 15:04:05 MST 2006",
    RubyDate: "Mon Jan 02 15:04:05 -0700 2006",
    RFC822: "02 Jan 06 15:04 MST",
    RFC822Z: "02 Jan 06 15:04 -0700",
    RFC850: "Monday, 02-Jan-06 15:04:05 MST",
    RFC1123: "Mon, 02 Jan 2006 15:04:05 MST",
    RFC1123Z: "Mon, 02 Jan 2006 15:04:05 -0700",
    RFC3339: "2006-01-02T15:04:05Z07:00",
    RFC3339Nano: "2006-01-02T15:04:05.999999999Z07:00",
  }),
);

/** Plain text and fields take turns, with text first and last. */
export function splitLayout(layout: string): string[] {
  return (NAMED_LAYOUTS.get(layout) ?? layout).split(FIELD);
}

export const isFraction = (field: string): boolean => /^[.,]/.test(field);
export const isOffset = (field: string): boolean => /^[-Z]/.test(field);

const zeros = (number: number, width = 2): string => String(number).padStart(width, "0");

export function formatOffset(offset: number, field: string): string {
  if (offset === 0 && field.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const parts = [size / 3600, (size / 60) % 60, size % 60].map((part) => zeros(Math.floor(part)));
  return (offset < 0 ? "-" : "+") + field.slice(1).replaceAll(/\d\d/g, () => parts.shift() ?? "");
}

export function formatTime(time: Zoned, layout: string): string {
  return splitLayout(layout)
    .map((piece, index) => (index % 2 === 0 ? piece : formatField(time, piece)))
    .join("");
}

function formatField(time: Zoned, field: string): string {
  const { year, month, day, hour, minute, second } = time;
  if (field === "MST") return time.abbreviation();
  if (isOffset(field)) return formatOffset(time.offset, field);
  if (isFraction(field)) {
    const fraction = field.charAt(0) + zeros(time.nanosecond, 9).slice(0, field.length - 1);
    return field.endsWith("9") ? fraction.replace(/[.,]?0*$/, "") : fraction;
  }
  const dayOfYear = (secondsOf(time) - secondsOf({ ...time, month: 1, day: 0 })) / 86_400;
  const [monthName = "", weekday = ""] = [MONTHS[month - 1], WEEKDAYS[time.weekday]];
  const fields: Record<string, string | number> = {
    "2006": zeros(year, 4),
    "06": zeros(year % 100),
    January: monthName,
    Jan: monthName.slice(0, 3),
    "1": month,
    "01": zeros(month),
    Monday: weekday,
    Mon: weekday.slice(0, 3),
    "2": day,
    "02": zeros(day),
    _2: String(day).padStart(2),
    "002": zeros(dayOfYear, 3),
    __2: String(dayOfYear).padStart(3),
    "15": zeros(hour),
    "3": hour % 12 || 12,
    "03": zeros(hour % 12 || 12),
    PM: hour < 12 ? "AM" : "PM",
    pm: hour < 12 ? "am" : "pm",
    "4": minute,
    "04": zeros(minute),
    "5": second,
    "05": zeros(second),
  };
  return String(fields[field]);
}
