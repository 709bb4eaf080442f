import { expect, test } from "vitest";
import { brief, bundleFiles } from "../../../test/support/bundle.js";
import { scratch } from "../../../test/support/scratch.js";
import { check } from "../../commands/check.js";

test.each([
  [1400, []],
  [1700, ["error k8s/invalid-value spec"]],
])("a bundle's CRD with %i fields of 1,000 bytes gets %j", async (count, findings) => {
  const files = bundleFiles(({ version }) => {
    for (let index = 0; index < count; index++)
      version.schema.openAPIV3Schema.properties[`f${index}`] = { type: "string", description: "a".repeat(960) };
  });
  expect(brief(await check([scratch(files)]))).toEqual(findings);
});
