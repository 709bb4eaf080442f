import { posix } from "node:path";
import type { Finding } from "./finding.js";

export type Identified = Pick<Finding, "check" | "subject" | "object" | "location" | "rule"> & { message?: string };

/** `./deploy/` and `deploy` are one subject, on any system. */
export function plainPath(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

/** What stays the same about a finding when lines move. Baselines and fingerprints rest on it, so it never changes. */
export function identify({ check, subject, object, location, rule, message }: Identified): string {
  const what = object
    ? [object.apiVersion, object.kind, object.namespace ?? "", object.name]
    : plainPath(location?.file ?? "");
  // All of a policy's results for one object share an id and a path. Only the message tells them apart.
  const isVague = rule !== undefined || !location?.path?.length;
  return JSON.stringify([check, plainPath(subject), what, location?.path ?? [], isVague ? message : ""]);
}
