import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "../src/core/collections.js";
import { listChecks, listOptionalValidators, loadConfig } from "../src/index.js";
import { idsOf, PIPELINE_TESTS } from "../src/subjects/olm/repo/pipeline.js";
import { CLI, holdshort, ROOT } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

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

const PAGES = [
  "README.md",
  ...readdirSync(`${ROOT}docs`, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(ROOT + page, "utf8");

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const anchors = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(page, "..", path) : page;
    return !existsSync(ROOT + file) || (anchor && !anchors(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README's commands give the verdicts that it says", () => {
  const cwd = scratch();
  cpSync(`${ROOT}examples`, cwd, { recursive: true });
  const lines = read("README.md").match(/^holdshort .*/gm);
  const env = { ...process.env, NODE: process.execPath, CLI };
  const status = (line) =>
    spawnSync("sh", ["-c", `holdshort() { "$NODE" "$CLI" "$@"; }; ${line}`], { cwd, env }).status;
  expect(lines.length).toBeGreaterThan(10);
  expect(lines.map((line) => `${status(line)} ${line}`)).toEqual(
    lines.map((line) => `${Number(line.endsWith("# no-go"))} ${line}`),
  );
});

test("the holdshort.yaml that the manual shows is valid", async () => {
  const [, text] = /```yaml\n([^]*?)```/.exec(read("docs/config.md"));
  expect(await loadConfig(`${scratch({ c: text })}/c`)).toMatchObject({
    k8sVersion: "1.31",
    checks: { "olm/icon-missing": "off" },
  });
});

test.each(["README.md", "docs/addons.md", "docs/plan.md", "docs/policy.md"])("%s shows real output", (page) => {
  const transcripts = [...readFileSync(ROOT + page, "utf8").matchAll(/```console\n\$ holdshort (.*)\n([^]*?)```/g)];
  expect(transcripts.length).toBeGreaterThan(0);
  for (const [, command, output] of transcripts) expect(holdshort(command.split(" ")).stdout).toBe(output);
});
