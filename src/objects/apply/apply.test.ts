import { expect, test } from "vitest";
import { fixture } from "../../../test/support/api-server/fixtures.js";
import { judge } from "../../../test/support/api-server/judge.js";
import { changed } from "../../../test/support/api-server/rule-tests.js";
import { formatPath } from "../../core/value.js";
import type { ApplyMethod } from "../choices.js";

const ITEM_LOST = "k8s/item-lost-in-patch";

async function findingsOf(object, stored?, method: ApplyMethod = "client-side") {
  const findings = await judge(object, { version: "1.34", method, stored: stored && { object: stored } });
  return findings.map(({ severity, check, location }) => `${severity} ${check} ${formatPath(location.path)}`);
}

const account = (secrets?) => changed(fixture("ServiceAccount", "web"), { secrets });
const app = { name: "app", image: "app:1" };
const template = (spec) => ({
  apiVersion: "v1",
  kind: "PodTemplate",
  metadata: { name: "a" },
  template: { spec: { containers: [app], ...spec } },
});

/** `A1 B2` stands for A=1 and B=2. */
function withEnv(words: string) {
  const env = words.split(" ").map(([name, value]) => ({ name, value }));
  return template({ containers: [{ ...app, env }] });
}

test("an item needs its key where a stored list is patched", async () => {
  const [named, nameless] = [account([{ name: "token" }]), account([{}])];
  expect(await findingsOf(nameless, named)).toEqual(["error k8s/apply-refused secrets[0]"]);
  expect(await findingsOf(named, nameless)).toEqual(["error k8s/apply-refused secrets"]);
  expect(await findingsOf(nameless, account())).toEqual([]);
  expect(await findingsOf(account(), nameless)).toEqual([]);
  expect(await findingsOf(nameless)).toEqual([]);
});

test.each([
  ["A1", "B1 C1 B1", 2],
  ["A1", "A1 C1 A2", 2],
  ["A2", "C1 A2 C1", undefined],
  ["A2", "A1 B1 A2", undefined],
  ["A1", "B1 B2 C1", undefined],
  ["A1 B1 A2", "A1 B2 A2", undefined],
])("a patch from %s to %s fails at the repeat %s", async (before, after, index) => {
  const findings = await findingsOf(withEnv(after), withEnv(before));
  expect(findings.filter((one) => one.startsWith("error"))).toEqual(
    index === undefined ? [] : [`error k8s/apply-refused template.spec.containers[0].env[${index}]`],
  );
});

test.each([
  ["A1 B1 A2", "B1 A2", [1]],
  ["A1 A2", "A1 A3", [1]],
  ["A1", "A1 A2", [1]],
  ["A1 A2", "A3 A2", []],
  ["A1 A2 B1", "A1 A2 B2", []],
  ["A1 A2 B1", "B1", []],
])("a patch from %s to %s loses the items %j", async (before, after, indexes) => {
  expect(await findingsOf(withEnv(after), withEnv(before))).toEqual(
    indexes.map((index) => `warning ${ITEM_LOST} template.spec.containers[0].env[${index}]`),
  );
});

test("in a long list, where the pairing of repeats is not certain, that is a warning", async () => {
  const rest = "D1 E1 F1 G1 H1 I1 J1 K1 L1 M1";
  expect(await findingsOf(withEnv(`A1 C1 A2 ${rest}`), withEnv(`A1 ${rest}`))).toEqual([
    "warning k8s/apply-refused template.spec.containers[0].env[2]",
  ]);
});

test("a patch folds repeats into one item, in which the earliest has the last word", async () => {
  const pulling = (...policies) => template({ containers: policies.map((one) => ({ ...app, imagePullPolicy: one })) });
  expect(await findingsOf(pulling("Never", "Bad"), template({}))).toEqual([]);
  expect(await findingsOf(pulling("Bad", "Never"), template({}))).toEqual([
    "error k8s/invalid-value template.spec.containers[0].imagePullPolicy",
  ]);
});

test("the change of a repeated item goes to the first one, with only the fields that changed", async () => {
  const fromField = { name: "A", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } };
  const overridden = (value) => template({ containers: [{ ...app, env: [fromField, { name: "A", value }] }] });
  expect(await findingsOf(overridden("1"), overridden("1"))).toEqual([]);
  expect(await findingsOf(overridden("2"), overridden("1"))).toEqual([
    "error k8s/invalid-value template.spec.containers[0].env[0].valueFrom",
  ]);

  const dns = (targetPort) => {
    const ports = ["TCP", "UDP"].map((protocol) => ({ name: protocol.toLowerCase(), protocol, port: 53, targetPort }));
    return { apiVersion: "v1", kind: "Service", metadata: { name: "dns" }, spec: { ports } };
  };
  expect(await findingsOf(dns(5353), dns(53))).toEqual([`warning ${ITEM_LOST} spec.ports[1]`]);
});

test("removing a repeat that the server would not have stored is a plain repair", async () => {
  expect(await findingsOf(template({}), template({ containers: [app, app] }))).toEqual([]);
});

test("a folded volume keeps the sources of both", async () => {
  const volumes = [
    { name: "a", emptyDir: {} },
    { name: "a", configMap: { name: "a" } },
  ];
  expect(await findingsOf(template({ volumes }), template({ volumes: [{ name: "b", emptyDir: {} }] }))).toEqual([
    expect.stringContaining("error k8s/invalid-value template.spec.volumes[0]"),
  ]);
});

test("a patch keeps the low 32 bits of a number that a new object is refused for", async () => {
  const listening = (containerPort) => template({ containers: [{ ...app, ports: [{ containerPort }] }] });
  const finding = "k8s/wrong-type template.spec.containers[0].ports[0].containerPort";
  expect(await findingsOf(listening(2 ** 32 + 80), template({}))).toEqual([`warning ${finding}`]);
  expect(await findingsOf(listening(2 ** 32 + 80))).toEqual([`error ${finding}`]);
});

test("server-side apply alone refuses a key of more than 1,022 characters", async () => {
  const node = (length) => changed(fixture("Node", "node-1"), { "status.capacity": { ["a".repeat(length)]: "1" } });
  expect(await findingsOf(node(1022), undefined, "server-side")).toEqual([]);
  expect(await findingsOf(node(1023), undefined, "server-side")).toEqual(["error k8s/apply-refused status.capacity"]);
  expect(await findingsOf(node(1023), undefined, "create")).toEqual([]);
});
