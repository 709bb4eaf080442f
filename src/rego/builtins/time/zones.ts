import { fail } from "../../error.js";
import { BILLION, civilAt, secondsOf } from "./calendar.js";
import type { Civil, Zoned } from "./calendar.js";
import { formatOffset } from "./layout.js";

// The rules of each zone come from the engine's own copy of the IANA database.

export interface Zone {
  offsetAt: (seconds: number) => number;
  abbreviationAt: (seconds: number) => string;
}

const UTC: Zone = { offsetAt: () => 0, abbreviationAt: () => "UTC" };
/** Each knows the abbreviations of the zones near it. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-IN", "en-ZA", "en-CA", "ja-JP"];
const LATEST_SECOND = 8e12;

const zones = new Map([
  ["", UTC],
  ["UTC", UTC],
]);

export function zoneNamed(name: string): Zone {
  const zone = zones.get(name) ?? loadZone(name);
  zones.set(name, zone);
  return zone;
}

function loadZone(name: string): Zone {
  const timeZone = name === "Local" ? undefined : name;
  const offsets = formatterFor(timeZone);
  const known = offsets?.resolvedOptions().timeZone ?? "";
  // The engine ignores case and takes offsets for names. Go does neither.
  if (!offsets || !/^[A-Z]/.test(name) || (known !== name && known.toLowerCase() === name.toLowerCase()))
    fail("the time zone is not known");

  const offsetAt = (seconds: number): number => {
    const written = zoneName(offsets, Math.max(-LATEST_SECOND, Math.min(seconds, LATEST_SECOND)));
    const [hours = 0, minutes = 0, rest = 0] = (written.match(/\d+/g) ?? []).map(Number);
    return (hours * 3600 + minutes * 60 + rest) * (/[-\u2212]/.test(written) ? -1 : 1);
  };
  const abbreviationAt = (seconds: number): string =>
    LOCALES.map((locale) =>
      zoneName(new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: "short" }), seconds),
    ).find((short) => /^[A-Z]+$/.test(short)) ?? formatOffset(offsetAt(seconds), "-0700").replace(/00$/, "");
  return { offsetAt, abbreviationAt };
}

function formatterFor(timeZone: string | undefined): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
}

function zoneName(formatter: Intl.DateTimeFormat, seconds: number): string {
  return formatter.formatToParts(seconds * 1000).find(({ type }) => type === "timeZoneName")?.value ?? "";
}

export function inZone(nanoseconds: bigint, zone: Zone): Zoned {
  const nanosecond = ((nanoseconds % BILLION) + BILLION) % BILLION;
  const seconds = Number((nanoseconds - nanosecond) / BILLION);
  const offset = zone.offsetAt(seconds);
  return { ...civilAt(seconds + offset, Number(nanosecond)), offset, abbreviation: () => zone.abbreviationAt(seconds) };
}

/** When the zone's clocks show that time. Of a time that they skip or show twice, the choice is Go's. */
export function secondsIn(civil: Civil, zone: Zone): number {
  const asIfUtc = secondsOf(civil);
  return asIfUtc - zone.offsetAt(asIfUtc - zone.offsetAt(asIfUtc));
}
