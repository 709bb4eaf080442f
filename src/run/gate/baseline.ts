import { UsageError } from "../../core/errors.js";
import { SEVERITIES } from "../../core/finding.js";
import { reserveForEach } from "../../core/memory.js";
import type { Report } from "../../core/report.js";
import type { BaselineOrigin } from "./baseline-paths.js";

export interface Baseline extends Pick<Report, "findings">, Partial<Pick<Report, "skipped">>, BaselineOrigin {}

/** It gets checked, copied and indexed. */
const BYTES_PER_VALUE = 200;

/** Reads what `-o json` wrote. Throws a `UsageError`. */
export async function readBaseline(file: string): Promise<Baseline> {
  return parseBaseline(await (await import("../../input/argument.js")).readTextArgument(file), file);
}

/** The baseline that `file` would be if it held this text. Throws a `UsageError`. */
export async function parseBaseline(json: string, file: string): Promise<Baseline> {
  const [{ tryParseJson }, v] = await Promise.all([import("../../input/json.js"), import("valibot")]);
  const [text, optional] = [v.string(), v.optional(v.string())];
  const identity = {
    check: text,
    subject: text,
    rule: optional,
    object: v.optional(v.object({ apiVersion: text, kind: text, name: text, namespace: optional })),
    location: v.optional(v.object({ file: text, path: v.optional(v.array(v.union([text, v.number()]))) })),
  };
  const severity = v.picklist(SEVERITIES);
  const skip = {
    reason: text,
    cause: v.picklist(["not-applicable", "off", "waived", "failed"]),
    isInBaseline: v.optional(v.boolean()),
  };
  const saved = tryParseJson(json) ?? null;
  if (v.is(v.object({ schemaVersion: v.pipe(v.number(), v.minValue(2)) }), saved))
    throw new UsageError(`a newer holdshort wrote the baseline ${file}`);
  reserveForEach(saved, BYTES_PER_VALUE);
  const parsed = v.safeParse(
    v.object({
      schemaVersion: v.literal(1),
      workingFolder: optional,
      findings: v.array(v.object({ ...identity, severity, message: text })),
      skipped: v.optional(
        v.array(v.object({ ...identity, ...skip, severity: v.optional(severity), message: optional })),
      ),
    }),
    saved,
  );
  if (!parsed.success) throw new UsageError(`${file} is no report of holdshort's -o json, or is cut short`);
  return { ...parsed.output, file };
}
