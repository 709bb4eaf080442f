import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkCases } from "../../../../../test/support/check-cases.js";
import { checkRepo, repoFiles } from "../../../../../test/support/repo.js";
import { scratch } from "../../../../../test/support/scratch.js";
import { check } from "../../../../commands/check.js";

const describeCheck = checkCases(checkRepo);
const VERSION = "spec.versions[0].name";
const specOf = (b) => b.version.schema.openAPIV3Schema.properties.spec;
const storeIn = (b, name) => {
  b.crd.spec.versions.push({ ...b.version, name });
  b.version.storage = false;
};
const range = (r) => (r.b.notes["olm.skipRange"] = ">=1.0.0 <1.2.0");
const widen = (b) => (specOf(b).properties.size = { type: "integer" });
const cluster = (...bundles) => bundles.forEach((b) => (b.crd.spec.scope = "Cluster"));

describeCheck("catalog/upgrade-refused", {
  fires: [
    [(r) => cluster(r.b), "from 1.1.0 fails: the CRD beacons.lights.example.com changes its scope", "spec.scope"],
    [(r) => storeIn(r.middle, "v0"), "drops v0, the version in which", "spec.versions"],
    [(r) => [storeIn(r.first, "v0"), range(r)], "from 1.0.0 fails", "spec.versions"],
    [(r) => [storeIn(r.first, "v0"), (r.b.spec.skips = ["beacon.v1.0.0"])], "from 1.0.0 fails", "spec.versions"],
    [
      (r) => [cluster(r.b), (r.ci.updateGraph = "semver-mode"), delete r.b.spec.replaces],
      "from 1.1.0 fails",
      "spec.scope",
    ],
    [
      (r) => [
        storeIn(r.first, "v0"),
        r.middle.crd.spec.versions.push({ ...r.middle.version, name: "v0", storage: false }),
      ],
      "once ran 1.0.0, unless",
      "spec.versions",
    ],
  ],
  silent: [
    (r) => storeIn(r.b, "v2"),
    (r) => cluster(r.first),
    (r) => r.middle.crd.spec.versions.push({ ...r.middle.version, name: "v0", storage: false }),
  ],
});

describeCheck("catalog/upgrade-unsafe", {
  fires: [
    [(r) => widen(r.middle), "in v1, spec.size is gone", VERSION],
    [(r) => (specOf(r.b).required = ["colour"]), "spec.colour is now required", VERSION],
    [(r) => (specOf(r.b).properties.colour.maxLength = 9), "narrower bounds", VERSION],
    [(r) => [widen(r.first), range(r)], "from 1.0.0 is not safe", VERSION],
    [(r) => [widen(r.first), range(r), (r.ci.updateGraph = "semver-mode")], "from 1.0.0 is not safe", VERSION],
  ],
  silent: [(r) => widen(r.b), (r) => widen(r.first), (r) => (specOf(r.b).description = "New.")],
});

test("what is unsafe is an error for OLM v1, and has its line", async () => {
  const { findings } = await checkRepo((r) => (specOf(r.b).required = ["colour"]), { olm: "v1" });
  expect(findings).toMatchObject([{ severity: "error", location: { excerpt: expect.stringContaining("name: v1") } }]);
});

const addVersion = (b) => b.crd.spec.versions.push({ ...structuredClone(b.version), name: "v1beta1", storage: false });

test.for([
  [(r) => (specOf(r.b).properties.colour.format = "password"), "spec.colour changes its format"],
  [(r) => (specOf(r.middle).properties.colour.pattern = "a"), "spec.colour changes its pattern"],
  [
    (r) => [widen(r.b), addVersion(r.b), delete specOf(r.b).properties.size],
    "in v1 against v1beta1, spec.size is gone",
  ],
  [(r) => [addVersion(r.b), widen(r.b)], undefined],
  [(r) => (specOf(r.b).properties.colour.nullable = false), undefined],
  [(r) => (specOf(r.middle).properties.colour.maxLength = 9), undefined],
] as const)("OLM v1 alone refuses what it cannot show to be safe, case %#", async ([change, message]) => {
  const under = async (olm) => (await checkRepo(change, { olm })).findings.map((finding) => finding.message);
  expect(await under("v0")).toEqual([]);
  expect(await under("v1")).toEqual(message ? [expect.stringContaining(message)] : []);
});

test("an operator with file-based catalogs is judged by their edges, and not by its CSVs'", async () => {
  const from = async (replaces) => {
    const { findings } = await checkRepo((r) => {
      r.useBasicTemplate([{ name: "beacon.v1.0.0" }, { name: "beacon.v1.2.0", replaces }]);
      cluster(r.middle, r.b);
    });
    return findings.filter(({ check: id }) => id === "catalog/upgrade-refused").map(({ message }) => message);
  };
  expect(await from("beacon.v1.0.0")).toEqual([expect.stringContaining("from 1.0.0 fails")]);
  expect(await from("beacon.v1.1.0")).toEqual([]);
});

test("under skipRanges it refuses the bundles that comparing every pair would", async () => {
  const release = fc.record({ isCluster: fc.boolean(), lowest: fc.nat(7), highest: fc.nat(7) });
  const property = fc.asyncProperty(fc.array(release, { minLength: 2, maxLength: 7 }), async (releases) => {
    const files = repoFiles((r) =>
      r.useVersions(releases.map((_, index) => `1.${index}.0`)).forEach((b, index) => {
        const { isCluster, lowest, highest } = releases[index];
        if (isCluster) cluster(b);
        b.notes["olm.skipRange"] = `>=1.${lowest}.0 <=1.${highest}.0`;
      }),
    );
    const { findings } = await check([`${scratch(files)}/operators/beacon`], { jobs: 1 });
    const refused = findings.filter(({ check: id }) => id === "catalog/upgrade-refused");
    const expected = releases.flatMap(({ isCluster, lowest, highest }, index) =>
      releases.slice(lowest, Math.min(index, highest + 1)).some((other) => other.isCluster !== isCluster) ? index : [],
    );
    expect(refused.map(({ subject }) => Number(subject.split(".").at(-2)))).toEqual(expected);
  });
  await fc.assert(property, { seed: 19, numRuns: 25 });
});

test("a release in the middle of a long skipRange is compared too", async () => {
  const files = repoFiles((r) =>
    r.useVersions(Array.from({ length: 14 }, (_, index) => `1.${index}.0`)).forEach((b, index) => {
      specOf(b).properties.colour.maxLength = 10 + index;
      if (index === 2) widen(b);
      b.notes["olm.skipRange"] = `<1.${index}.0`;
    }),
  );
  const { findings, skipped } = await check([`${scratch(files)}/operators/beacon/1.13.0`]);
  expect([...findings, ...skipped].filter(({ check: id }) => id === "catalog/upgrade-unsafe")).toMatchObject([
    { message: expect.stringMatching(/from 1.2.0 is not safe.*spec.size is gone/) },
  ]);
});

test.for(["v0", "v1"] as const)(
  "under a skipRange, OLM %s finds the upgrades unsafe that naming each bundle does",
  async (olm) => {
    const oddities = {
      field: widen,
      text: (b) => (specOf(b).properties.size = { type: "string" }),
      format: (b) => (specOf(b).properties.colour.format = "password"),
      version: addVersion,
      widerVersion: (b) => [widen(b), addVersion(b), delete specOf(b).properties.size],
    };
    const changes = fc.array(fc.tuple(fc.nat(13), fc.nat(13), fc.constantFrom(...Object.keys(oddities))), {
      maxLength: 3,
    });
    const property = fc.asyncProperty(changes, fc.boolean(), async (spans, keepsUnknown) => {
      const unsafe = async (link) => {
        const files = repoFiles((r) =>
          r.useVersions(Array.from({ length: 14 }, (_, index) => `1.${index}.0`)).forEach((b, index) => {
            specOf(b).properties.colour.maxLength = 10 + index;
            specOf(b)["x-kubernetes-preserve-unknown-fields"] = keepsUnknown;
            const here = spans.find(([first, last]) => index === first || (index > first && index <= last));
            if (here) oddities[here[2]](b);
            link(b, index);
          }),
        );
        const { findings } = await check([`${scratch(files)}/operators/beacon`], { jobs: 1, olm });
        return findings
          .filter(({ check: id }) => id === "catalog/upgrade-unsafe")
          .map(({ subject }) => subject.slice(-6));
      };
      expect(await unsafe((b, index) => (b.notes["olm.skipRange"] = `<1.${index}.0`))).toEqual(
        await unsafe((b, length) => (b.spec.skips = Array.from({ length }, (_, index) => `beacon.v1.${index}.0`))),
      );
    });
    await fc.assert(property, { seed: 21, numRuns: Number(process.env.RUNS ?? 8) });
  },
);
