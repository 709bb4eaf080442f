const DATE = String.raw`(\d{4})(?:-(\d\d)(?:-(\d\d))?|(\d\d)(\d\d))?`;
const CLOCK = String.raw`(?:(?:[01]\d|2[0-3])(?:(:?)[0-5]\d(?:\6[0-5]\d(?:[.,]\d+)?)?)?|24(?::?00){0,2})`;
const ZONE = String.raw`(?:[Zz]|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)`;
const ISO_8601 = new RegExp(`^${DATE}(?:[ -~]${CLOCK}${ZONE}?)?$`);
const YAML_TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?$/;

const GO_YAML_TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt](?:\d\d?:){2}\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| (?:\d\d?:){2}\d\d?(?:\.\d+)?)?$/;

const RFC_3339 = /^(\d{4})-(\d\d)-(\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;

function isCalendarDate(year: number, month: number, day: number): boolean {
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  return day >= 1 && day <= days;
}

/** A date, with or without a time, as Python's dateutil reads ISO 8601: any one character may stand between the two. */
export function isIsoTimestamp(text: string): boolean {
  const match = ISO_8601.exec(text);
  return (
    match !== null &&
    isCalendarDate(Number(match[1]), Number(match[2] ?? match[4] ?? 1), Number(match[3] ?? match[5] ?? 1))
  );
}

/** YAML 1.1 also takes single digits and blanks before the zone, when the value is not quoted. */
export function isYamlTimestamp(source: string): boolean {
  return isRealDate(YAML_TIMESTAMP.exec(source));
}

/** A time as Go, and so Kubernetes, reads it. */
export function isRfc3339(text: string): boolean {
  return isRealDate(RFC_3339.exec(text));
}

/** YYYY-MM-DD. */
export function isDate(text: string): boolean {
  return isRfc3339(`${text}T00:00:00Z`);
}

/** What go-yaml takes after the tag `!!timestamp`. */
export function isGoYamlTimestamp(text: string): boolean {
  return isRealDate(GO_YAML_TIMESTAMP.exec(text));
}

function isRealDate(match: RegExpExecArray | null): boolean {
  return match !== null && isCalendarDate(Number(match[1]), Number(match[2]), Number(match[3]));
}
