import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

// A newcomer's shell has none of the variables that npm sets for its scripts.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|INIT_CWD|VITEST)/.test(name),
  ),
);
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

/** The working tree as a fresh clone would have it. */
function freshCopy() {
  const copy = scratch();
  const names = run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const name of names) if (name && existsSync(ROOT + name)) cpSync(ROOT + name, `${copy}/${name}`);
  return copy;
}

function expectWorkingInstall(source) {
  const project = scratch({ "package.json": '{"type": "module"}' });
  run(project, "npm", "install", source);
  expect(run(project, "node_modules/.bin/holdshort", "check", `${ROOT}examples`)).toMatch(/\ngo: .*\n$/);
  return project;
}

test("in a fresh clone, npm start installs, builds and judges", () => {
  const copy = freshCopy();
  expect(JSON.parse(run(copy, "npm", "start", "--silent", "--", "-o", "json")).verdict).toBe("go");
  expect(run(copy, "npm", "start", "--silent", "--", "examples/tower.yaml")).toContain("Checked 2 manifest objects");
  expect(spawnSync("npm", ["start", "--", "--k8s-version", "1.25"], { cwd: copy, env }).status).toBe(1);
});

test("the packed package runs, and its library has types", () => {
  const copy = freshCopy();
  run(copy, "npm", "ci");
  run(copy, "npx", "publint", "--strict");
  const [{ filename }] = JSON.parse(run(copy, "npm", "pack", "--json"));
  const project = expectWorkingInstall(`${copy}/${filename}`);

  const program = `
    import { check, exitCode, type Report } from "holdshort";
    import { compile, toJson } from "holdshort/rego";
    const report: Report = await check(["absent"]);
    const [solution] = compile({ "a.rego": "package a\\nb := input.n + 1" }).query("x := data.a.b", { input: { n: 1 } });
    // @ts-expect-error
    const wrong: number = report.verdict;
    console.log(wrong, exitCode(report), toJson(solution.x));`;
  writeFileSync(`${project}/use.ts`, program);
  run(project, `${ROOT}node_modules/.bin/tsc`, "use.ts", "--strict", "--module", "nodenext", "--target", "es2023");
  expect(run(project, process.execPath, "use.js")).toBe("incomplete 2 2\n");
});

test("it installs from a git URL, into a project and globally, as pre-commit does it", () => {
  const copy = freshCopy();
  run(copy, "git", "init");
  run(copy, "git", "add", ".");
  run(copy, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy");
  const [url, prefix] = [`git+${pathToFileURL(copy).href}`, scratch()];
  expectWorkingInstall(url);
  run(prefix, "npm", "install", "--global", "--install-links", `--prefix=${prefix}`, url);
  expect(run(prefix, "bin/holdshort", "check", `${ROOT}examples`)).toMatch(/\ngo: .*\n$/);
});
