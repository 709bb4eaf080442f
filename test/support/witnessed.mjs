import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

export const recordOf = (project) =>
  fileURLToPath(new URL(`../../node_modules/.cache/witnessed-${project}.json`, import.meta.url));

/** A reporter that keeps what `witness.ts` saw in the tests that passed, for `check-ids.mjs`. */
export default class Witnessed {
  onTestRunEnd(modules) {
    const byProject = new Map();
    for (const { project, moduleId: file, children } of modules) {
      const tests = [...children.allTests("passed")].map((test) => test.meta());
      byProject.set(project.name, [...(byProject.get(project.name) ?? []), { file, tests }]);
    }
    for (const [project, files] of byProject) {
      mkdirSync(dirname(recordOf(project)), { recursive: true });
      writeFileSync(recordOf(project), JSON.stringify(files));
    }
  }
}
