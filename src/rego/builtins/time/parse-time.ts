import { fail } from "../../error.js";
import { civilAt, daysIn, MONTHS, secondsOf, toNanoseconds, WEEKDAYS } from "./calendar.js";
import { isFraction, isOffset, splitLayout } from "./layout.js";

type Unit = "year" | "month" | "day" | "dayOfYear" | "hour" | "minute" | "second" | "nanosecond" | "offset";

/** How each numeric field is written, and the range of its value. */
const NUMERIC = new Map<string, [Unit, written: RegExp, least: number, most: number]>([
  ["2006", ["year", /^\d{4}/, 0, 9999]],
  ["06", ["year", /^\d\d/, 0, 99]],
  ["1", ["month", /^\d\d?/, 1, 12]],
  ["01", ["month", /^\d\d/, 1, 12]],
  ["2", ["day", /^\d\d?/, 1, 31]],
  ["_2", ["day", /^ ?\d\d?/, 1, 31]],
  ["02", ["day", /^\d\d/, 1, 31]],
  ["002", ["dayOfYear", /^\d{3}/, 1, 366]],
  ["__2", ["dayOfYear", /^ {0,2}\d{1,3}/, 1, 366]],
  ["15", ["hour", /^\d\d?/, 0, 23]],
  ["3", ["hour", /^\d\d?/, 0, 12]],
  ["03", ["hour", /^\d\d/, 0, 12]],
  ["4", ["minute", /^\d\d?/, 0, 59]],
  ["04", ["minute", /^\d\d/, 0, 59]],
  ["5", ["second", /^\d\d?/, 0, 59]],
  ["05", ["second", /^\d\d/, 0, 59]],
]);
const ABBREVIATION = /^(?:UTC|ChST|MeST|GMT(?:[-+]\d\d?)?|[-+]\d+|WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z])/;

function mismatch(): never {
  return fail("the text is no time in that layout");
}

/** Go's `time.Parse`. An abbreviation such as EST tells no offset, and counts as UTC. */
export function parseTime(layout: string, text: string): bigint {
  const reader = new TimeReader(text);
  const pieces = splitLayout(layout);
  for (const [index, piece] of pieces.entries()) {
    if (index % 2 === 0) reader.literal(piece);
    else reader.field(piece, pieces[index + 2] ?? "");
  }
  return reader.finish();
}

class TimeReader {
  readonly #found: Partial<Record<Unit, number>> = {};
  #half: string | undefined;

  constructor(private rest: string) {}

  #take(written: RegExp): string {
    const taken = written.exec(this.rest)?.[0] ?? mismatch();
    this.rest = this.rest.slice(taken.length);
    return taken;
  }

  literal(text: string): void {
    for (const [piece] of text.matchAll(/ +|[^ ]+/g)) {
      if (piece.startsWith(" ")) this.#take(/^(?: +|$)/);
      else this.rest = this.rest.startsWith(piece) ? this.rest.slice(piece.length) : mismatch();
    }
  }

  field(field: string, nextField: string): void {
    const numeric = NUMERIC.get(field);
    if (numeric) {
      const [unit, written, least, most] = numeric;
      const value = Number(this.#take(written));
      if (value < least || value > most) mismatch();
      this.#found[unit] = field === "06" ? value + (value < 69 ? 2000 : 1900) : value;
      // A fraction may follow the seconds even if the layout shows none.
      if (unit === "second" && !isFraction(nextField)) this.#fraction(".9");
    } else if (isFraction(field)) this.#fraction(field);
    else if (isOffset(field)) this.#offset(field);
    else if (field === "MST") this.#take(ABBREVIATION);
    else if (field.startsWith("Jan")) this.#found.month = this.#name(MONTHS, field) + 1;
    else if (field.startsWith("Mon")) this.#name(WEEKDAYS, field);
    else this.#half = this.#take(field === "PM" ? /^[AP]M/ : /^[ap]m/).toUpperCase();
  }

  #name(names: readonly string[], field: string): number {
    const spellings = names.map((name) => name.slice(0, field.length === 3 ? 3 : undefined).toLowerCase());
    return spellings.indexOf(this.#take(new RegExp(`^(?:${spellings.join("|")})`, "i")).toLowerCase());
  }

  #fraction(field: string): void {
    const written = this.#take(field.endsWith("9") ? /^(?:[.,]\d+)?/ : new RegExp(`^[.,]\\d{${field.length - 1}}`));
    this.#found.nanosecond = Number(written.slice(1, 10).padEnd(9, "0"));
  }

  #offset(field: string): void {
    const written = this.#take(
      new RegExp(`^(?:${field.startsWith("Z") ? "Z|" : ""}[-+]${field.slice(1).replaceAll(/\d/g, "\\d")})`),
    );
    const [hours = 0, minutes = 0, seconds = 0] = (written.match(/\d\d/g) ?? []).map(Number);
    if (hours > 24 || minutes > 60 || seconds > 60) mismatch();
    this.#found.offset = (hours * 3600 + minutes * 60 + seconds) * (written.startsWith("-") ? -1 : 1);
  }

  finish(): bigint {
    const found = this.#found;
    const {
      year = 0,
      month = 1,
      day = 1,
      dayOfYear,
      hour = 0,
      minute = 0,
      second = 0,
      nanosecond = 0,
      offset = 0,
    } = found;
    if (this.rest !== "" || day > daysIn(year, month)) mismatch();
    const shift = this.#half === "PM" && hour < 12 ? 12 : this.#half === "AM" && hour === 12 ? -12 : 0;
    const seconds = secondsOf({
      year,
      ...(dayOfYear ? { month: 1, day: dayOfYear } : { month, day }),
      hour: hour + shift,
      minute,
      second,
    });
    const date = civilAt(seconds, 0);
    if (date.year !== year || date.month !== (found.month ?? date.month) || date.day !== (found.day ?? date.day))
      mismatch();
    return toNanoseconds(seconds - offset, nanosecond);
  }
}
