import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check, checkAddons, loadConfig, planCluster, UsageError } from "../src/index.js";
import { ANNOTATIONS, bundleFiles, CSV } from "./support/bundle.js";
import { ROOT } from "./support/cli.js";
import { descriptor } from "./support/cnab.js";
import { scratch, within } from "./support/scratch.js";

// Each kind of file that people write, saved in the ways that they save it.

const example = (name) => readFileSync(`${ROOT}examples/${name}`, "utf8");
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const crlf = (text) => text.replaceAll("\n", "\r\n");
const OTHER_SCRIPTS = "Маяк 灯台 منارة 🛬";

const FORMS = {
  CRLF: crlf,
  "a byte order mark": (text) => `\uFEFF${text}`,
  "a byte order mark and CRLF": (text) => `\uFEFF${crlf(text)}`,
  "no last line end": (text) => text.trimEnd(),
  "UTF-16 LE": (text) => utf16(crlf(text)),
  "UTF-16 BE": (text) => utf16(text).swap16(),
  "UTF-16 without its mark": (text) => utf16(text).subarray(2),
  "other scripts": (text) => text.replace("REMARK", OTHER_SCRIPTS),
  "Latin-1": (text) => Buffer.from(text.replace("REMARK", "Größe"), "latin1"),
};
const ALWAYS_REFUSED = { "UTF-16 without its mark": /UTF-16/, "Latin-1": /UTF-8/ };

const faulty = bundleFiles((b) => [(b.spec.minKubeVersion = "soon"), delete b.spec.icon]);
const operator = { ...within("operators/beacon/1.2.0", faulty), "operators/beacon/ci.yaml": "updateGraph: sideways\n" };
const checkAll = (root) => check([root]);

const KINDS = [
  { file: "a.yaml", files: { "a.yaml": example("tower.yaml") }, judge: checkAll },
  { file: CSV, files: faulty, judge: checkAll, refuses: { "UTF-16 LE": /OLM reads only UTF-8/ } },
  { file: ANNOTATIONS, files: faulty, judge: checkAll, refuses: { "UTF-16 LE": /OLM reads only UTF-8/ } },
  { file: "operators/beacon/ci.yaml", files: operator, judge: checkAll },
  {
    file: "spec.yaml",
    files: {
      "spec.yaml": "addons:\n- name: a\n  source: {chart: beacon}\n  versions: {start: 8.0.0, end: 9.0.0}\n  odd: 1\n",
    },
    judge: (root) =>
      checkAddons({
        snapshot: `${ROOT}examples/addons/cluster.snapshot`,
        namespace: "lights",
        specs: [`${root}/spec.yaml`],
      }),
  },
  {
    file: "cluster.yaml",
    files: { "cluster.yaml": example("cluster-plan/cluster.yaml") },
    judge: (root) => planCluster(`${root}/cluster.yaml`, { facts: `${ROOT}examples/cluster-plan/nodes.facts` }),
  },
  {
    file: "bundle.json",
    files: { "bundle.json": JSON.stringify(descriptor({ version: "one", description: "REMARK" }), null, 2) },
    judge: checkAll,
  },
  {
    file: "holdshort.yaml",
    files: {
      "holdshort.yaml": "k8sVersion: '1.34'\nchecks:\n  k8s/api-deprecated: error\n",
      "a.yaml": example("tower.yaml"),
    },
    judge: async (root) => check([`${root}/a.yaml`], { config: await loadConfig(`${root}/holdshort.yaml`) }),
  },
];

describe.for(KINDS)("$file", ({ file, files, judge, refuses = {} }: any) => {
  const text = file.endsWith(".json") ? files[file] : files[file].replace("\n", " # REMARK\n");

  async function result(content, folder) {
    const root = `${scratch(within(folder, { ...files, [file]: content }))}/${folder}`;
    const report = await judge(root).catch((error) =>
      error instanceof UsageError ? error.message : Promise.reject(error),
    );
    return JSON.parse(JSON.stringify(report).replaceAll(root, "ROOT"));
  }

  test.for(Object.entries(FORMS))("with %s", async ([form, save]) => {
    const [clean, saved] = [await result(text, "plain"), await result(save(text), `my ${OTHER_SCRIPTS} (1)`)];
    const cause = { ...ALWAYS_REFUSED, ...refuses }[form];
    expect(clean.findings.length).toBeGreaterThan(0);
    if (!cause) expect(saved).toEqual(clean);
    else
      expect([saved.verdict ?? "refused", JSON.stringify(saved)]).toEqual([
        expect.not.stringMatching(/^go/),
        expect.stringMatching(cause),
      ]);
  });
});
