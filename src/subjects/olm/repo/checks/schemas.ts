import * as v from "valibot";
import type { Problem } from "../../../../core/check.js";
import { formatPath, isMap } from "../../../../core/value.js";
import { listOf } from "../../../../core/words.js";
import { GRAPH_MODES } from "../operator.js";
import type { RepoFile } from "../repo-file.js";

// The formats of ci.yaml and release-config.yaml. Each message completes "PATH …".

const text = v.string("must be a string");
const flag = v.boolean("must be true or false");

function oneOf(choices: readonly string[]): v.GenericSchema {
  return v.picklist(choices, `must be ${listOf(choices, "or")}`);
}

function nonEmptyList(item: v.GenericSchema): v.GenericSchema<unknown[]> {
  return v.pipe(v.array(item, "must be a list"), v.minLength(1, "must not be empty"));
}

function setOf(item: v.GenericSchema): v.GenericSchema {
  const isUnique = (items: unknown[]): boolean => new Set(items.map((entry) => inspect(entry))).size === items.length;
  return v.pipe(nonEmptyList(item), v.check(isUnique, "must not repeat an item"));
}

function inspect(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inspect).join()}]`;
  if (!isMap(value)) return `${typeof value} ${String(value)}`;
  return `{${Object.keys(value)
    .toSorted()
    .map((key) => `${JSON.stringify(key)}:${inspect(value[key])}`)
    .join()}}`;
}

function mapOf(entries: v.ObjectEntries, others: "open" | "closed"): v.GenericSchema {
  const rest = others === "open" ? v.unknown() : v.never("is not a known key");
  // To valibot a list is an object too.
  return v.pipe(
    v.custom<Record<string, unknown>>(isMap, "must be a map"),
    v.objectWithRest(entries, rest, "is required"),
  );
}

const catalogMapping = mapOf(
  { template_name: text, type: oneOf(["olm.template.basic", "olm.semver"]), catalog_names: setOf(text) },
  "open",
);

export const CI_SCHEMA = mapOf(
  {
    updateGraph: v.optional(oneOf(GRAPH_MODES)),
    reviewers: v.optional(nonEmptyList(text)),
    merge: v.optional(flag),
    cert_project_id: v.optional(text),
    fbc: v.optional(
      mapOf(
        {
          enabled: v.optional(flag),
          version_promotion_strategy: v.optional(oneOf(["review-needed", "always", "never"])),
          catalog_mapping: v.optional(v.array(catalogMapping, "must be a list")),
        },
        "closed",
      ),
    ),
  },
  "open",
);

const catalogTemplate = mapOf(
  {
    template_name: text,
    channels: setOf(text),
    defaultChannel: v.optional(text),
    replaces: v.optional(text),
    skipRange: v.optional(text),
    skips: v.optional(setOf(text)),
  },
  "open",
);

export const RELEASE_CONFIG_SCHEMA = mapOf(
  { merge: v.optional(flag), catalog_templates: setOf(catalogTemplate) },
  "closed",
);

/** One problem for each violation. An absent or empty file has none. */
export function violations(file: RepoFile, schema: v.GenericSchema): Problem[] {
  if (file.error)
    return [{ message: `the file cannot be read: ${file.error.message}`, at: file.error.placeIn(file.file) }];
  const { issues = [] } = file.isEmpty ? {} : v.safeParse(schema, file.get());
  return issues.map((issue) => {
    const path = (issue.path ?? []).map(({ key }) => (typeof key === "number" ? key : String(key)));
    return { message: `${formatPath(path)} ${issue.message}`, at: file.at(...path) };
  });
}
