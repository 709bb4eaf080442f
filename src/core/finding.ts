import type { Path, ValueMap } from "./value.js";

/** From the gravest down. */
export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Why something was not judged. Only `failed` stands in the way of a go. */
export type SkipCause = "not-applicable" | "off" | "waived" | "failed";

/** What was seen and not looked into. A report counts each sort, so that a go says how far it reaches. */
export type Unchecked =
  /** An object whose kind has no schema. */
  | "schema"
  /** An object that the user asked to leave out. */
  | "object"
  /** A chart that was not rendered. */
  | "chart"
  /** Any other source of objects that was not built, such as a remote base or an application. */
  | "source"
  /** A file that was passed over. */
  | "file"
  /** A value that is encrypted, or comes from a Secret. */
  | "value"
  /** A rule that only the API server can apply, such as whether a port is free. */
  | "rule"
  /** A webhook that was not called, or an admission policy that was not run. */
  | "admission";

export interface ObjectRef {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
}

export interface Position {
  /** Counted from 1, from the top of the file. */
  line: number;
  column: number;
  /** The source line, cut down to the key or field in question so that it shows no secret. */
  excerpt?: string;
}

export interface Location extends Partial<Position> {
  file: string;
  /** Names the field even when it is missing; line and column are then those of its nearest parent. */
  path?: Path;
}

export interface Finding {
  check: string;
  severity: Severity;
  subject: string;
  message: string;
  remedy?: string;
  object?: ObjectRef;
  location?: Location;
  /** The applications through which the object is installed, from the outermost. */
  via?: readonly string[];
  /** The Rego rule that it comes from, such as `data.main.deny`, or the admission policy. */
  rule?: string;
  /** The keys that a rule gave beside its message. */
  metadata?: ValueMap;
}

export interface Skip {
  check: string;
  subject: string;
  cause: SkipCause;
  reason: string;
  unchecked?: Unchecked;
  /** How many things it stands for, if more than one. */
  count?: number;
  /** These four are of the finding that was waived. */
  message?: string;
  severity?: Severity;
  object?: ObjectRef;
  rule?: string;
  isInBaseline?: boolean;
  remedy?: string;
  location?: Location;
}

export function waive({ remedy: _, metadata: __, check, subject, ...rest }: Finding, reason: string): Skip {
  return { check, subject, cause: "waived", reason, ...rest };
}

/** What a check points at. Finding the line costs a second parse, so it waits until there is a finding. */
export interface Place {
  /** Absent for an object that stands in no file. */
  file?: string;
  path?: Path;
  object?: ObjectRef;
  via?: readonly string[];
  locate?: () => Position | undefined;
}
