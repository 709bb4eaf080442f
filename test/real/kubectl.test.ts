import { spawnSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { readDocuments } from "../../src/input/documents.js";
import { attempt, InputError } from "../../src/input/input-error.js";
import { holdshort } from "../support/cli.js";
import { mutate } from "../support/mutate.js";
import { seededRandom } from "../support/random.js";
import { REFUSING } from "../support/refusing.js";
import { scratch } from "../support/scratch.js";
import { MAPS, REFUSED, SCALARS } from "../support/yaml-cases.js";

const asObject = (text, name = 0) => `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: n${name}}\n${text}\n`;

/** What kubectl reads of each object that it takes. `--local` needs no cluster, and the address keeps it from looking for one. */
function kubectlReadsFolder(folder) {
  const args = [
    `--server=http://${REFUSING}`,
    "patch",
    "--local",
    "-f",
    folder,
    "--type=merge",
    "-p",
    "{}",
    "-o",
    "json",
  ];
  const env = { ...process.env, KUBECONFIG: "/dev/null" };
  const { stdout, error } = spawnSync("kubectl", args, { encoding: "utf8", env, maxBuffer: Infinity });
  if (error) throw error;
  const objects = stdout
    .split(/(?<=\n\}\n)/)
    .filter(Boolean)
    .map((text) => JSON.parse(text));
  return new Map(
    objects.map(({ apiVersion: _, kind: __, metadata, ...rest }) => [Number(metadata.name?.slice(1)), rest]),
  );
}

const visibly = (value) =>
  JSON.stringify(value)
    .replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .slice(0, 500);

const kubectlReads = (text) => kubectlReadsFolder(scratch({ "a.yaml": asObject(text) })).get(0) ?? "refused";

test.for(SCALARS)("kubectl agrees on %s", ([text, value]) => expect(kubectlReads(`a: ${text}`)).toEqual({ a: value }));
test.for(MAPS)("kubectl agrees on %j", ([text, value]) => expect(kubectlReads(text)).toEqual(value));
test.for(REFUSED)("kubectl also refuses %j", ([text]) => expect(kubectlReads(text)).toBe("refused"));

const SAMPLES = [
  ...SCALARS.map(([text]) => `a: ${text}`),
  ...[...MAPS, ...REFUSED].map(([text]) => text),
  ...Array(15).fill(
    "a:\n  b: word\n  c:\n  - d: 1\n    e: 'f'\n  - |\n    g\n     h\n  i: >-\n    j\n    k\nl: [m, {o: \"p\"}] # q",
  ),
];
const PIECES = [..."&a *a <<: ? | >- |2+ !!str !!int 0x 0o7 1_0 .5 1e3 ~ y No 08 1:30".split(" "), ": ", "- ", "\n  "];
const SHOW_INPUT =
  'package main\nwarn contains base64.encode(json.marshal(object.remove(input, ["apiVersion", "kind", "metadata"])))';

test("a policy sees in generated YAML what kubectl reads, or else nothing is cleared", () => {
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const texts = Array.from({ length: Number(process.env.RUNS ?? 3000) }, () => mutate(random, SAMPLES, PIECES)).filter(
    (text) => !/(^|[\r\n])(---|\.\.\.)/.test(text),
  );
  const files = Object.fromEntries(texts.map((text, index) => [`in/${index}.yaml`, asObject(text, index)]));
  const cwd = scratch({ ...files, "policy/a.rego": SHOW_INPUT });
  const { findings } = JSON.parse(holdshort(["policy", "check", "in", "-o", "json"], { cwd }).stdout);
  const seen = new Map<string, string>(findings.map(({ location, message }) => [location.file, message]));

  const theirs = kubectlReadsFolder(`${cwd}/in`);
  const readings = texts.map((text, index) => {
    const ours = seen.get(`in/${index}.yaml`);
    return {
      text,
      ours: ours === undefined ? "refused" : JSON.parse(Buffer.from(ours, "base64").toString()),
      kubectl: theirs.get(index) ?? "refused",
    };
  });
  const differing = readings.filter(({ ours, kubectl }) => !isDeepStrictEqual(ours, kubectl));
  expect(differing.filter(({ ours }) => ours !== "refused").map(visibly)).toEqual([]);
  expect(seen.size).toBeGreaterThan(texts.length / 5);
  // Refusing what kubectl takes is safe, but it must stay rare.
  expect(differing.length).toBeLessThan(texts.length / 50);
});

test("a block with any mix of line breaks is read as kubectl reads it", () => {
  const { pick, below } = seededRandom(Number(process.env.SEED ?? 1));
  const line = () =>
    pick(["\n", "\n", "\u2028", "\u2029", "\x85", "\r\n"]) +
    pick(["  a", "  b ", "   c", "  \td", "", " ", "  ", "   ", "  -"]);
  const texts = Array.from({ length: Number(process.env.RUNS ?? 500) }, () => {
    const lines = Array.from({ length: 1 + below(5) }, line).join("");
    return `a: ${pick(["|", ">"])}${pick(["", "-", "+", "2", "2+", "-2"])}${lines}${pick(["", "\u2028b: 1", "\nb: 1"])}`;
  });
  const theirs = kubectlReadsFolder(
    scratch(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, asObject(text, index)]))),
  );
  const differing = texts.flatMap((text, index) => {
    const read = attempt(() => [...readDocuments(Buffer.from(`${text}\n`))][0].value);
    const ours = read instanceof InputError ? undefined : read;
    return isDeepStrictEqual(ours, theirs.get(index)) ? [] : [visibly({ text, ours, kubectl: theirs.get(index) })];
  });
  expect(differing).toEqual([]);
  expect(theirs.size).toBeGreaterThan(texts.length / 2);
});

test("a line or paragraph separator within a value is read as kubectl reads it", () => {
  const gaps = ["\u2028", "\u2029", " \u2028 ", "\u2028\u2029", "\u2028\n", "\n  \u2028", "\\\u2028"];
  const forms = [(text) => `"${text}"`, (text) => `'${text}'`, (text) => text, (text) => `[${text}]`];
  const texts = [
    ...forms.flatMap((form) => gaps.map((gap) => `a: ${form(`one${gap}  two`)}`)),
    ...["|", "|-", ">", ">-"].flatMap((header) => [
      `a: ${header}\n  one\u2028  two\n  three`,
      `a: ${header}\n  one\u2028b: 1`,
    ]),
    "a:\n- - b\n  - \u2028- c",
    "a: one\u2028b: two # note\u2029c: 3",
  ];
  const theirs = kubectlReadsFolder(
    scratch(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, asObject(text, index)]))),
  );
  const ours = texts.map((text) => [text, [...readDocuments(Buffer.from(`${text}\n`))][0].value]);
  expect(ours).toEqual(texts.map((text, index) => [text, theirs.get(index)]));
});
