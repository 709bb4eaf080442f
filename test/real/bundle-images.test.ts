import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRegistry } from "../../scripts/registry.mjs";
import { bundleFiles } from "../support/bundle.js";
import { catalogText } from "../support/catalog.js";
import { holdshort } from "../support/cli.js";
import { Content } from "../support/oci.js";
import { scratch } from "../support/scratch.js";

const folder = mkdtempSync(join(tmpdir(), "holdshort-images-"));
const LOGIN = btoa("pilot:swordfish");
let registry;

beforeAll(async () => {
  registry = await startRegistry(folder, "pilot:$2b$04$holdshortholdshortholOpD1BJYopVHYCYCS.uQR67huql1q5Lcu");
});

afterAll(async () => {
  await registry?.stop();
  rmSync(folder, { recursive: true, force: true });
});

async function push(name, make) {
  const content = new Content();
  await content.tag("1", make(content)).push(registry.host, name, { authorization: `Basic ${LOGIN}` });
  return `${registry.host}/${name}:1`;
}
const pushBundle = (name, change?) => push(name, (content) => content.image([bundleFiles(change)]));

function run(args, auths = { [registry.host]: { auth: LOGIN } }) {
  const env = { DOCKER_CONFIG: scratch({ "config.json": JSON.stringify({ auths }) }) };
  const { findings, skipped, subjects } = JSON.parse(holdshort([...args, "-o", "json"], { env }).stdout);
  return {
    verdicts: subjects.map(({ verdict }) => verdict),
    ids: [...findings, ...skipped.filter(({ cause }) => cause === "failed")].map(({ check }) => check),
  };
}

test("an image gives the findings of its folder, and needs a login", async () => {
  const change = (b) => (b.spec.installModes = []);
  const image = `docker://${await pushBundle("broken", change)}`;
  const fromFolder = run(["bundle", "validate", scratch(bundleFiles(change))]);
  expect([fromFolder.verdicts, run(["bundle", "validate", image])]).toEqual([["no-go"], fromFolder]);
  expect(run(["check", image]).verdicts).toEqual(["no-go"]);
  expect(run(["bundle", "validate", image], {})).toEqual({ verdicts: ["incomplete"], ids: ["olm/image-not-pulled"] });
});

test("multiarch reads the platforms from the registry", async () => {
  const both = await push("both", (content) =>
    content.index(["amd64", "arm64"].map((name) => content.image([{}], `linux/${name}`))),
  );
  const single = await push("single", (content) => content.image([{}], "linux/arm64"));
  const judge = (image) =>
    run([
      "bundle",
      "validate",
      scratch(bundleFiles((b) => (b.container.image = image))),
      "--select-optional",
      "name=multiarch",
    ]);
  expect(judge(both)).toEqual({ verdicts: ["go"], ids: ["olm/platform-label-missing", "olm/node-affinity-missing"] });
  expect(judge(single).ids).toContain("olm/image-platform-missing");
  expect(judge(`${registry.host}/absent:1`).verdicts).toEqual(["incomplete"]);
});

test("--pull-bundles judges each bundle of a catalog", async () => {
  const images = [
    await pushBundle("good"),
    await pushBundle("bad", (b) => delete b.csv.spec.version),
    `${registry.host}/absent:1`,
  ];
  const text = catalogText(({ documents }) => images.forEach((image, index) => (documents[index + 2].image = image)));
  const catalog = scratch({ "beacon/catalog.yaml": text });
  expect(run(["check", catalog]).verdicts).toEqual(["go"]);
  expect(run(["check", catalog, "--pull-bundles"]).verdicts).toEqual(["go", "go", "no-go", "incomplete"]);
});
