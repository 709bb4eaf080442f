import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { groupBy } from "../src/core/collections.js";
import { listChecks, listOptionalValidators } from "../src/index.js";
import { idsOf, PIPELINE_TESTS } from "../src/subjects/olm/repo/pipeline.js";
import { holdshort, ROOT } from "./support/cli.js";

const escaped = (text) => text.replaceAll(/(`[^`]*`)|[<>*|[\]]/g, (match, code) => code ?? `\\${match}`);

function checksPage() {
  const validators = listOptionalValidators();
  const sections = [...groupBy(listChecks(), ({ id }) => id.split("/")[0])].map(([area, checks]) => {
    const rows = checks.map(({ id, severity = "skip", summary, why, remedy }) => {
      const selectedBy = validators.filter((validator) => validator.checks.includes(id)).map(({ name }) => name);
      const pipelineTest = PIPELINE_TESTS.find((candidate) => !candidate.selector && idsOf(candidate).includes(id));
      const label = [
        severity,
        ...(selectedBy.length > 0 ? [`with ${selectedBy.join(", ")}`] : []),
        ...(pipelineTest ? [`in \`${pipelineTest.name}\``] : []),
      ].join("; ");
      return `| \`${id}\` | ${label} | ${escaped(`${summary} ${why}`)} | ${escaped(remedy)} |`;
    });
    return [`## ${area}`, "", "| Id | Severity | What and why | Fix |", "|---|---|---|---|", ...rows].join("\n");
  });
  return `# Checks

Generated from the registry by \`npm run docs\`. \`holdshort explain ID\` prints the same.

A "skip" is no finding: it names something that was not judged. "With" lists the [optional validators](bundles.md#optional-validators) that run a check; the other checks always run. "In" names the test of [\`static-tests\`](repositories.md#static-tests) that a check belongs to.

${sections.join("\n\n")}
`;
}

test("docs/checks.md is current (npm run docs rewrites it)", async () => {
  await expect(checksPage()).toMatchFileSnapshot(`${ROOT}docs/checks.md`);
});

test.each(["README.md", "docs/addons.md", "docs/plan.md", "docs/policy.md"])("%s shows real output", (page) => {
  const transcripts = [...readFileSync(ROOT + page, "utf8").matchAll(/```console\n\$ holdshort (.*)\n([^]*?)```/g)];
  expect(transcripts.length).toBeGreaterThan(0);
  for (const [, command, output] of transcripts) expect(holdshort(command.split(" ")).stdout).toBe(output);
});
