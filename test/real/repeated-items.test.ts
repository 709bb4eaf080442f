// Lists with repeated keys go through kubectl's client-side apply, again and again. We must foresee each refusal,
// and each item that is lost. SEED and RUNS widen it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startControlPlane } from "../../scripts/control-plane.mjs";
import { covers } from "../../src/k8s/compare.js";
import { judge } from "../support/api-server/judge.js";
import { Server } from "../support/api-server/server.js";
import { seededRandom } from "../support/random.js";
import type { Random } from "../support/random.js";

const { SEED = "1", RUNS = "180" } = process.env;
const ROUNDS = 3;

let folder, plane, server: Server;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "holdshort-repeats-"));
  plane = await startControlPlane(folder);
  server = await Server.connect(plane);
});

afterAll(async () => {
  await server?.close();
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const SOURCES = [
  { value: "1" },
  { value: "2" },
  { value: "3" },
  { valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
  { valueFrom: { secretKeyRef: { name: "s", key: "a" } } },
  { valueFrom: { secretKeyRef: { name: "s", key: "b" } } },
];
const FILLERS = "DEFGHIJKLMNO".split("").map((name) => ({ name, value: "0" }));

function changedList(list: any[], random: Random, item: () => object): any[] {
  const changed = [...list];
  for (let left = 1 + random.below(2); left > 0; left--)
    changed.splice(random.below(changed.length + 1), random.below(2), ...random.times(0, 1, item));
  return changed;
}

function nextContainer({ env, ports }, random: Random) {
  const variable = () => ({ name: random.pick(["A", "A", "A", "B", "C"]), ...random.pick(SOURCES) });
  const port = () => ({ containerPort: random.pick([53, 53, 80]), protocol: random.pick(["TCP", "UDP"]) });
  const lists =
    random.below(4) > 0
      ? { env: changedList(env, random, variable), ports }
      : { env, ports: changedList(ports, random, port) };
  return { name: "app", image: "app:1", ...lists };
}

const templateOf = (index: number, container) => ({
  apiVersion: "v1",
  kind: "PodTemplate",
  metadata: { name: `t${index}` },
  template: { spec: { containers: [container] } },
});

function hasLoss(wanted, { env = [], ports = [] }): boolean {
  const lastOf = (list, name) => list.findLast((one) => one.name === name);
  return (
    wanted.env.some(({ name }) => !covers(lastOf(env, name), lastOf(wanted.env, name))) ||
    wanted.ports.some((port) => !ports.some((one) => covers(one, port)))
  );
}

test("refusals and losses are foreseen", { timeout: 0 }, async () => {
  const random = seededRandom(Number(SEED));
  let containers = Array.from({ length: Number(RUNS) / ROUNDS }, (_, index) => {
    let container = { env: index % 5 === 0 ? FILLERS : [], ports: [] };
    for (let count = 0; count < 8; count++) container = nextContainer(container, random);
    return container;
  });
  let stored = await Promise.all(
    containers.map(async (one, index) => (await server.store(templateOf(index, one), "client-side")).result),
  );
  const counts = { kept: 0, lost: 0, refused: 0, unpredictable: 0 };
  const differences: string[] = [];

  for (let round = 0; round < ROUNDS; round++) {
    const next = containers.map((one) => nextContainer(one, random));
    const objects = next.map((one, index) => templateOf(index, one));
    const answers = await server.applyWithKubectl(objects);
    const results = await Promise.all(objects.map(async (one) => (await server.read(one)).result));
    for (const [index, isAccepted] of answers.entries()) {
      const circumstances = { version: server.version, stored: { object: stored[index], isFetched: true } };
      const findings = await judge(objects[index], { ...circumstances, method: "client-side" });
      const [result] = results[index].template.spec.containers;
      const real = isAccepted ? (hasLoss(next[index], result) ? "lost" : "kept") : "refused";
      let ours = findings.some(({ check }) => check === "k8s/item-lost-in-patch") ? "lost" : "kept";
      if (findings.some(({ severity }) => severity === "error")) ours = "refused";
      else if (findings.some((one) => /may be lost|cannot be sent/.test(one.message))) ours = "unpredictable";
      counts[ours]++;
      if (ours === real || (ours === "unpredictable" && index % 5 === 0)) continue;
      const [live] = stored[index].template.spec.containers;
      const shown = [containers[index], live, next[index], result].map(({ env, ports }) =>
        JSON.stringify([env, ports]),
      );
      differences.push([`${real}, but here ${ours}: ${findings[0]?.message}`, ...shown].join("\n  "));
    }
    containers = containers.map((one, index) => (answers[index] ? next[index] : one));
    stored = results;
  }
  process.stdout.write([...differences, JSON.stringify(counts), ""].join("\n"));
  expect(differences.length).toBe(0);
  expect(Object.values(counts)).not.toContain(0);
});
