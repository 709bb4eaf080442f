import { defineCheck } from "../../../../core/check.js";
import { repeats } from "../../../../core/collections.js";
import { quote } from "../../../../core/words.js";
import { keyOf, keysOf } from "../catalog.js";
import type { Catalog } from "../catalog.js";
import { OPM_REFUSES, wholePackages } from "./structure.js";

export const deprecationInvalid = defineCheck({
  id: "catalog/fbc-deprecation-invalid",
  severity: "error",
  summary: "A deprecation is repeated, has no message, or refers to nothing in the package.",
  why: OPM_REFUSES,
  remedy: "Keep one olm.deprecations for each package, with one entry and a message for each thing that it deprecates.",
  *run(catalog: Catalog) {
    for (const { packageName, at } of repeats(catalog.deprecations, (blob) => blob.packageName)) {
      yield { message: `${quote(packageName)} has more than one olm.deprecations`, at: at("package") };
    }

    const whole = wholePackages(catalog);
    const targets = new Map([
      ["olm.channel", keysOf(catalog.channels)],
      ["olm.bundle", keysOf(catalog.bundles)],
    ]);
    for (const {
      packageName,
      value: { entries = [] },
      at,
    } of catalog.deprecations) {
      const seen = new Set<string>();
      for (const [index, { reference: { schema = "", name = "" } = {}, message }] of entries.entries()) {
        const problems = [
          seen.has(keyOf(schema, name)) && "is listed twice",
          schema !== "olm.package" && !targets.has(schema) && "is none of olm.package, olm.channel and olm.bundle",
          schema === "olm.package" && name !== "" && "must have no name",
          whole.has(packageName) && targets.get(schema)?.has(keyOf(packageName, name)) === false && "does not exist",
        ];
        const problem = problems.find((text) => text !== false);
        const target = `the deprecated ${quote(schema)}${name && ` ${quote(name)}`}`;
        if (problem) yield { message: `${target} ${problem}`, at: at("entries", index, "reference") };
        if (!message) yield { message: `${target} has no message`, at: at("entries", index, "message") };
        seen.add(keyOf(schema, name));
      }
    }
  },
});
