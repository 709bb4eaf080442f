import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.js";
import { clusterOf, site } from "../../../../test/support/site.js";
import { questionsFor } from "./questions.js";
import { nodeScript, parseTranscript } from "./script.js";

function transcriptOf(questions, cwd = scratch()) {
  const input = nodeScript(questions, "MARK", { become: false });
  return spawnSync("sh", ["-s"], { input, cwd, encoding: "utf8" }).stdout;
}

const QUESTIONS: [string, string][] = [
  ["reads its input", "cat"],
  ["no line end", "printf text"],
  ["absent", "whole /no/such/file"],
  ["no such tool", "run no-such-tool"],
  ["fails", "echo why >&2; false"],
];

test("each answer is told from the next, whatever a login prints", () => {
  expect(parseTranscript(`Welcome!${transcriptOf(QUESTIONS)}`, QUESTIONS, "MARK")).toEqual({
    "reads its input": "",
    "no line end": "text",
    absent: null,
    "no such tool": null,
    fails: { status: 1, text: "why" },
  });
});

test("a transcript that is cut off anywhere is refused", () => {
  const whole = transcriptOf(QUESTIONS).replace("MARK-end\n", "");
  fc.assert(
    fc.property(fc.nat(whole.length - 1), (length) => {
      expect(() => parseTranscript(whole.slice(0, length), QUESTIONS, "MARK")).toThrow(/cut off|did not start/);
    }),
  );
});

test.each(["a'; touch ran; '", "$(touch ran)", "`touch ran`", "a\ntouch ran", "-l", "* ", "\\"])(
  "the path %j stays a path",
  (name) => {
    const cwd = scratch({ [`${name}/install.sh`]: "" });
    const { spec } = site();
    spec.kubernetes.artifactPath = name;
    spec.storage.longhorn = { dataPath: `${cwd}/${name}/install.sh.d/x` };
    const questions = questionsFor(clusterOf(spec)).filter(
      ([key]) => key.includes(name) && /^(?:ls|nearest) /.test(key),
    );
    expect(parseTranscript(transcriptOf(questions, cwd), questions, "MARK")).toEqual({
      [`ls ${name}`]: "install.sh",
      [`nearest ${spec.storage.longhorn.dataPath}`]: `${cwd}/${name}`.trimEnd(),
    });
    expect(readdirSync(cwd)).toEqual([name]);
  },
);
