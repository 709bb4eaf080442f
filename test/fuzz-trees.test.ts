import { check } from "../src/index.js";
import { writeYaml } from "../src/input/yaml/write.js";
import { HELM_REFUSALS, HELMFILE_REFUSALS, KUSTOMIZE_REFUSALS, refusalOf } from "./support/fuzz-seeds/refusals.js";
import { ARGO, CATALOG_TEMPLATES, FLUX, HELMFILE, KUSTOMIZATIONS_AND_CHARTS } from "./support/fuzz-seeds/trees.js";
import { expectSound, fuzz, withFiles } from "./support/fuzz.js";
import { yaml } from "./support/gitops.js";
import { damage, damageObject, mutate } from "./support/mutate.js";

// `check` on a tree in which a file is damaged. What helm, kustomize and helmfile answer is a part of the input.

const PIECES = [
  ..."{{ }} {{.name}} ${ ${A} $own/ ../ ./ * ** [ [0] [99999] {a, ! ? \\ @ oci:// :// .yaml .gotmpl".split(" "),
  "\n---\n",
];
const REFUSALS = { helm: HELM_REFUSALS, kustomize: KUSTOMIZE_REFUSALS, helmfile: HELMFILE_REFUSALS };

function textOf(name, content): string {
  if (typeof content === "string") return content;
  return name.endsWith(".json") ? JSON.stringify(content) : yaml(...[content].flat());
}

const textsOf = (files) => Object.fromEntries(Object.entries(files).map(([name, one]) => [name, textOf(name, one)]));

function damagedText(random, name, content): string {
  if (typeof content === "string" || random.below(8) === 0) return mutate(random, [textOf(name, content)], PIECES);
  const documents = [content].flat();
  const chosen = random.pick(documents);
  const damaged = (chosen.apiVersion && chosen.kind ? damageObject : damage)(random, chosen, PIECES);
  return textOf(name, Array.isArray(content) ? documents.map((one) => (one === chosen ? damaged : one)) : damaged);
}

function answer({ refusals, built }, program, args, { onLog }) {
  const printed = (stdout) => ({ stdout, bytes: Buffer.from(stdout) });
  if (program === "helm" && args[0] === "version") return printed("v4.0.0");
  if (refusals[program]) {
    onLog?.(`Error: ${refusals[program]}`);
    return { failure: "exited with status 1", status: 1, printed: built };
  }
  if (program === "helmfile") return printed(JSON.stringify([{ version: `=${btoa("size: 2")}` }]));
  return printed(program === "helm" ? `---\n# Source: echo/templates/web.yaml\n${built}` : built);
}

function treeTarget(name, { damaged, whole, independent = [], regressions = [], built = {} }: any, quick: number) {
  const all = textsOf({ ...whole, ...damaged });
  // What cannot affect the damaged files would only take time.
  const needed = Object.fromEntries(Object.entries(all).filter(([file]) => !independent.includes(file)));
  const noted = { ...built.metadata, annotations: { "config.kubernetes.io/origin": "path: ../web/web.yaml\n" } };
  const output = JSON.parse(JSON.stringify({ ...built, metadata: noted }));
  const withChanged = (changed) => ({ changed, refusals: {}, built: writeYaml(output) });
  return {
    name,
    quick,
    valid: withChanged(all),
    regressions: regressions.map((files) => withChanged(textsOf(files))),
    make(random) {
      const names = random.times(1, random.pick([1, 1, 2]), () => random.pick(Object.keys(damaged)));
      const program = random.pick(Object.keys(REFUSALS));
      const refusal = refusalOf(random, REFUSALS[program]);
      // Something must use the file.
      const users =
        independent.length === 0 || names.some((file) => independent.includes(file)) ? [] : [random.pick(independent)];
      return {
        changed: Object.fromEntries([
          ...users.map((file) => [file, all[file]]),
          ...names.map((file) => [file, damagedText(random, file, damaged[file])]),
        ]),
        refusals: random.below(4) === 0 ? { [program]: refusal } : {},
        built: random.below(4) === 0 ? damagedText(random, "built.yaml", output) : writeYaml(output),
      };
    },
    answer,
    run: (input) =>
      withFiles({ ...needed, ...input.changed }, async (root) =>
        expectSound(await check([root], { jobs: 1, fetch: false, cacheDir: `${root}/../cache` }), input),
      ),
  };
}

fuzz([
  treeTarget("Flux", FLUX, 25),
  treeTarget("Argo CD", ARGO, 25),
  treeTarget("helmfile", HELMFILE, 40),
  treeTarget("kustomizations and charts", KUSTOMIZATIONS_AND_CHARTS, 25),
  treeTarget("catalog templates", CATALOG_TEMPLATES, 40),
]);
