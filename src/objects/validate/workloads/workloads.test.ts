import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../../../test/support/api-server/judge.js";
import { formatPath } from "../../../core/value.js";
import { scheduleProblem } from "./schedule.js";
import { isTimeZone } from "./time-zones.js";

// The test against a real server covers one release. These are the rules that differ between releases.

const app = { name: "app", image: "app:1" };
const metadata = { name: "a" };
const pod = (spec) => ({ apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [app], ...spec } });
const withContainer = (container) => pod({ containers: [{ ...app, ...container }] });
const template = (spec) => ({ metadata: { labels: { app: "a" } }, spec: { containers: [app], ...spec } });
const job = (spec = {}) => ({ template: template({ restartPolicy: "Never" }), ...spec });
const cronJob = (spec) => ({
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata,
  spec: { jobTemplate: { spec: job() }, ...spec },
});
const statefulSet = (spec) => ({
  apiVersion: "apps/v1",
  kind: "StatefulSet",
  metadata,
  spec: { selector: { matchLabels: { app: "a" } }, template: template({}), ...spec },
});

async function errorsIn(object, minor: number, stored?) {
  const findings = await judge(object, {
    version: `1.${minor}`,
    method: "server-side",
    stored: stored && { object: stored },
  });
  return findings.filter(({ severity }) => severity === "error").map(({ location }) => formatPath(location.path));
}

test.each([
  [32, "spec.containers[0].env[0].name", withContainer({ env: [{ name: "1st" }] })],
  [33, "spec.dnsConfig.searches[0]", pod({ dnsConfig: { searches: ["_sip.example.com"] } })],
  [
    33,
    "spec.containers[0].lifecycle.preStop.sleep.seconds",
    withContainer({ lifecycle: { preStop: { sleep: { seconds: 0 } } } }),
  ],
  [
    29,
    "spec.initContainers[0].startupProbe",
    pod({ initContainers: [{ ...app, name: "b", restartPolicy: "Always", startupProbe: { tcpSocket: { port: 1 } } }] }),
  ],
  [25, "spec.hostUsers", pod({ hostUsers: true })],
])("1.%i is the first to take %s", async (minor, path, object) => {
  expect(await errorsIn(object, minor - 1)).toEqual([path]);
  expect(await errorsIn(object, minor)).toEqual([]);
});

test.each([
  [29, "spec.schedule", cronJob({ schedule: "TZ=UTC 0 * * * *" })],
  [33, "spec.serviceName", statefulSet({ serviceName: "a.b" })],
  [34, "spec.template.spec.dnsPolicy", statefulSet({ template: template({ dnsPolicy: "Any" }) })],
  [35, "spec.volumes[0].image.reference", pod({ volumes: [{ name: "a", image: {} }] })],
  [36, "spec.hostAliases[0].ip", pod({ hostAliases: [{ ip: "010.0.0.1" }] })],
  [
    37,
    "spec.updateStrategy.rollingUpdate.maxUnavailable",
    statefulSet({ updateStrategy: { rollingUpdate: { maxUnavailable: 0 } } }),
  ],
])("1.%i is the first to refuse %s", async (minor, path, object) => {
  expect(await errorsIn(object, minor - 1)).toEqual([]);
  expect(await errorsIn(object, minor)).toEqual([path]);
});

test("a StatefulSet whose Pods an older server would refuse is a warning", async () => {
  const findings = await judge(statefulSet({ template: template({ dnsPolicy: "Any" }) }), {
    version: "1.30",
    method: "create",
  });
  expect(findings).toMatchObject([{ severity: "warning", remedy: expect.stringContaining("refuses its Pods") }]);
});

test.each([
  [
    25,
    { podFailurePolicy: { rules: [{ action: "FailIndex", onPodConditions: [{ type: "A" }] }] } },
    "podFailurePolicy.rules[0].action",
  ],
  [
    28,
    { podFailurePolicy: { rules: [{ action: "FailIndex", onPodConditions: [{ type: "A" }] }] } },
    "podFailurePolicy.rules[0].action",
  ],
  [
    28,
    {
      completionMode: "Indexed",
      completions: 1,
      backoffLimitPerIndex: 1,
      podFailurePolicy: { rules: [{ action: "FailIndex" }] },
    },
    "podFailurePolicy.rules[0]",
  ],
  [31, { managedBy: "nobody" }, "managedBy"],
])("in 1.%i a Job drops a gated field that a CronJob is refused for", async (minor, gated, path) => {
  const spec = job(gated);
  expect(await errorsIn({ apiVersion: "batch/v1", kind: "Job", metadata, spec }, minor)).toEqual([]);
  expect(await errorsIn(cronJob({ schedule: "@daily", jobTemplate: { spec } }), minor)).toEqual([
    `spec.jobTemplate.spec.${path}`,
  ]);
});

test("a gated action beside another is dropped, and so is no change to a Pod", async () => {
  const exec = { command: ["true"] };
  const hooked = (preStop) => withContainer({ lifecycle: { preStop } });
  expect(await errorsIn(hooked({ exec, sleep: { seconds: 1 } }), 29, hooked({ exec }))).toEqual([]);
  expect(await errorsIn(hooked({ sleep: { seconds: 1 } }), 29)).toEqual(["spec.containers[0].lifecycle.preStop.sleep"]);
  const probed = (livenessProbe) => withContainer({ livenessProbe });
  expect(await errorsIn(probed({ exec, grpc: { port: 1 } }), 23, probed({ exec }))).toEqual([]);
});

test("from 1.36 a suspended Job may change its resources", async () => {
  const sized = (cpu) => {
    const containers = [{ ...app, resources: { requests: { cpu } } }];
    const spec = job({ suspend: true, template: template({ restartPolicy: "Never", containers }) });
    return { apiVersion: "batch/v1", kind: "Job", metadata, spec };
  };
  expect(await errorsIn(sized("2"), 35, sized("1"))).toEqual([
    "spec.template.spec.containers[0].resources.requests.cpu",
  ]);
  expect(await errorsIn(sized("1000m"), 35, sized(1))).toEqual([]);
  expect(await errorsIn(sized("2"), 36, sized("1"))).toEqual([]);
});

test.each(["*/5 * * * *", "0 0 ? JAN-mar sun", "1,,2 3-5/2 * * *", "5/10 * * * *", "@every 1h30m", "@daily"])(
  "%s is a schedule",
  (text) => {
    expect(scheduleProblem(text)).toBeUndefined();
  },
);

test.each(["* * * *", "0 0 * * * *", "0 0 * * 7", "*/0 * * * *", "5-1 * * * *", "0 0 L * *", "@every 1d", "@reboot"])(
  "%s is no schedule",
  (text) => {
    expect(scheduleProblem(text)).toMatch(/^must/);
  },
);

test("a range of minutes is valid just when it rises within the hour", () => {
  const property = fc.property(fc.nat(70), fc.nat(70), fc.nat(3), (from, to, step) => {
    expect(scheduleProblem(`${from}-${to}/${step} * * * *`) === undefined).toBe(from <= to && to < 60 && step > 0);
  });
  fc.assert(property, { seed: 1 });
});

test("time zones are those of Go, in their own letter case", () => {
  expect(["UTC", "Asia/Kolkata", "Etc/GMT+5", "US/Pacific"].filter((name) => !isTimeZone(name))).toEqual([]);
  expect(["", "utc", "PST", "Local", "europe/berlin", "+01:00"].filter(isTimeZone)).toEqual([]);
});
