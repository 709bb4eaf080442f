import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { formatGraph, updateGraph } from "../../src/index.js";
import { key } from "../support/bundle.js";
import { repoFiles } from "../support/repo.js";
import { scratch } from "../support/scratch.js";

const HOSTILE = String.raw`a"]; <b> & \N c0b0 -> c0b2`;

function graph() {
  const files = repoFiles((r) =>
    Object.values<any>(r.bundles).map((bundle) => (bundle.annotations[key("channels")] = HOSTILE)),
  );
  return updateGraph(`${scratch(files)}/operators/beacon`);
}

test("Graphviz reads the dot, with a hostile name as text", async () => {
  const { objects, edges } = JSON.parse(
    execFileSync("dot", ["-Tjson"], { input: formatGraph(await graph(), "dot"), encoding: "utf8" }),
  );
  const drawn = objects.map(({ _ldraw_: steps }) => steps.find(({ op }) => op === "T").text);
  expect([drawn, edges.length]).toEqual([[HOSTILE, "1.0.0", "1.1.0", "1.2.0 (head)"], 2]);
});

test("the SVG is well-formed, with a hostile name as text", async () => {
  const input = formatGraph(await graph(), "svg");
  const bold = execFileSync("xmllint", ["--xpath", "string((//*[@font-weight])[2])", "-"], { input, encoding: "utf8" });
  expect(bold.trim()).toBe(HOSTILE);
});
