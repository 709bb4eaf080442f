// Rules that the generated comparison does not reach, on a server with every API and its usual admission plugins.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { admit, namespace, pod, podSpec, rulesFor } from "../support/admission/judge.js";
import { fixture, fixturesFor } from "../support/api-server/fixtures.js";
import { record } from "../support/api-server/judge.js";
import { changed } from "../support/api-server/rule-tests.js";
import { Server } from "../support/api-server/server.js";
import { Tally } from "../support/api-server/tally.js";
import { generateTrials } from "../support/api-server/trials.js";
import { object } from "../support/objects.js";
import { seededRandom } from "../support/random.js";

const { SEED = "1", RUNS = "300" } = process.env;
const ADMISSION = "admissionregistration.k8s.io/v1";

let folder, plane, server: Server;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "holdshort-rare-"));
  const flags = {
    "runtime-config": "api/all=true",
    "feature-gates": "MutatingAdmissionPolicy=true,ClusterTrustBundle=true,CoordinatedLeaderElection=true",
    "disable-admission-plugins": "",
  };
  plane = await startControlPlane(folder, { flags });
  server = await Server.connect(plane);
  await server.store(namespace("shop"), "create");
  await server.store(object("v1", "ServiceAccount", "default", { metadata: { namespace: "shop" } }), "create");
});

afterAll(async () => {
  await server?.close();
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

/** Each object must get the server's verdict, and both verdicts must occur. */
async function compare(objects: Record<string, any>, method: "create" | "server-side" = "create") {
  const [real, ours] = [{}, {}];
  for (const [name, one] of Object.entries(objects)) {
    real[name] = (await server.dryRun(one, method)).isAccepted;
    const { findings } = await record(one, { version: server.version, method });
    ours[name] = findings.every(({ severity }) => severity !== "error");
  }
  return { real, ours, hasBothVerdicts: new Set(Object.values(real)).size === 2 };
}

test("the signature of a certificate request", async () => {
  const openssl = (...args: string[]) => execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  openssl("genrsa", "-out", "rsa.key", "2048");
  const ways = [
    ...["md5", "sha1", "sha224", "sha256", "sha512"].map((digest) => `-key rsa.key -${digest}`),
    ...["digest", "20"].map((salt) => `-key rsa.key -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:${salt}`),
    ...["P-256", "P-521", "secp256k1"].map((curve) => `-newkey ec -pkeyopt ec_paramgen_curve:${curve} -sha384`),
    "-newkey ed25519",
    "-newkey ed448",
  ];
  const requestOf = (der: Buffer) => {
    const pem = `-----BEGIN CERTIFICATE REQUEST-----\n${der.toString("base64")}\n-----END CERTIFICATE REQUEST-----\n`;
    return changed(fixture("CertificateSigningRequest", "client"), { "spec.request": btoa(pem) });
  };
  const requests = ways.flatMap((way) => {
    const der = openssl(..."req -new -nodes -keyout new.key -subj /CN=a -outform der".split(" "), ...way.split(" "));
    const renamed = Buffer.from(der.toString("latin1").replace("\x0c\x01a", "\x0c\x01b"), "latin1");
    return [
      [way, requestOf(der)],
      [`${way}, renamed`, requestOf(renamed)],
    ];
  });
  const { real, ...rest } = await compare(Object.fromEntries(requests));
  expect(rest).toEqual({ ours: real, hasBothVerdicts: true });
});

test("the fixed objects of flow control", async () => {
  const edits = {
    FlowSchema: [
      { "spec.matchingPrecedence": 9000 },
      { "spec.rules.0.subjects.0.group.name": "others" },
      { "spec.distinguisherMethod": { type: "ByNamespace" } },
    ],
    PriorityLevelConfiguration: [
      { "spec.limited.nominalConcurrencyShares": 6 },
      { "spec.limited.borrowingLimitPercent": 10 },
      { "spec.exempt.lendablePercent": 10 },
    ],
  };
  const objects = {};
  for (const [kind, changes] of Object.entries(edits)) {
    for (const name of ["exempt", "catch-all"]) {
      const empty = object("flowcontrol.apiserver.k8s.io/v1", kind, name);
      const { spec } = (await server.read(empty)).result;
      for (const change of [{}, ...changes])
        objects[`${kind} ${name} ${JSON.stringify(change)}`] = changed(structuredClone({ ...empty, spec }), change);
    }
  }
  const { real, ...rest } = await compare(objects, "server-side");
  expect(rest).toEqual({ ours: real, hasBothVerdicts: true });
});

const MUTATIONS = `
  Object{}; Object{spec: Object.spec{replicas: object.spec.replicas + 1, ?a: object.?b}}; Object.spec{}; object; {'a': 1}
  Object{a: [Object.a{}, Object.b{}]}; Object{a: [Object.a{}, Object.a{b: 1},]}; Object{?a: 1}; Object{a: 1, a: 2}
  Object{a: absent}; Object{'a': 1}; Object{a 1}; Thing{}; Objects{}; true ? Object{} : Object{a: 1}; dyn(Object{}); []
  true ? Object{} : Object.a{}; Object{a: Object{b: 1}.b}; Object{a: variables.v}; variables.v; Object{namespace: 'a'}
  [JSONPatch{op: 'add', path: '/a/' + jsonpatch.escapeKey('a/b'), value: Object.a{b: 1}}]; JSONPatch{op: 'add'}
  [JSONPatch{op: 1}]; [JSONPatch{op: object.op, from: '/a'}]; [JSONPatch{operation: 'add'}]; [JSONPatch{path: null}]
  object.a.map(x, JSONPatch{path: x}); true ? [] : [JSONPatch{}]; [JSONPatch{}] + []; [jsonpatch.escapeKey(1)]
  [JSONPatch{}, dyn(1)]; [JSONPatch{}].filter(x, x.op == 'a'); Object{a: authorizer.path('/').check('get').allowed()}`;

test("the expressions of a mutating policy", async () => {
  const policy = (changes) =>
    changed(fixture("MutatingAdmissionPolicy", "label"), {
      "spec.variables": [{ name: "v", expression: "1" }],
      ...changes,
    });
  const places = ["mutations.0.applyConfiguration", "mutations.1.jsonPatch", "variables.0"];
  const policies = MUTATIONS.trim()
    .split(/\s*[;\n]\s*/)
    .flatMap((expression) => [
      ...places.map((place) => [`${place} ${expression}`, policy({ [`spec.${place}.expression`]: expression })]),
      [`if ${expression}`, policy({ "spec.matchConditions": [{ name: "a", expression: `[${expression}] == []` }] })],
    ]);
  const { real, ...rest } = await compare(Object.fromEntries(policies));
  expect(rest).toEqual({ ours: real, hasBothVerdicts: true });
});

test("alpha versions that share the rules of a later one", { timeout: 0 }, async () => {
  const donors = fixturesFor(server.api);
  const alphas = donors.filter(({ apiVersion }) => apiVersion.endsWith("v1alpha1"));
  const plan = { server, methods: ["create"] as const, random: seededRandom(Number(SEED)), donors };
  const tally = new Tally();
  for await (const trial of generateTrials(alphas, Number(RUNS), plan)) await tally.add(trial);
  expect(tally.report()).toEqual([]);
  expect(alphas.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["MutatingAdmissionPolicy", "VolumeAttributesClass"]),
  );
});

test("what only the server can refuse is counted as not checked", async () => {
  const service = (spec) =>
    object("v1", "Service", "a", { spec: { selector: { a: "b" }, ports: [{ port: 80 }], ...spec } });
  const withPort = { type: "NodePort", ports: [{ port: 80, nodePort: 30_080 }] };
  await server.store(changed(service(withPort), { "metadata.name": "holder" }), "create");
  const annotated = (one, key, json) => changed(one, { [`metadata.annotations[${key}]`]: JSON.stringify(json) });
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "a" };
  const autoscaler = object("autoscaling/v1", "HorizontalPodAutoscaler", "a", {
    spec: { scaleTargetRef, maxReplicas: 2 },
  });
  const priorityClass = (name) =>
    object("scheduling.k8s.io/v1", "PriorityClass", name, { value: 0, globalDefault: true });
  await server.store(priorityClass("usual"), "create");
  const requests = [{ name: "a", exactly: { deviceClassName: "a", adminAccess: true } }];
  const refused = [
    priorityClass("second"),
    pod({ priorityClassName: "usual", priority: 7 }),
    object("resource.k8s.io/v1", "ResourceClaim", "a", { spec: { devices: { requests } } }),
    service(withPort),
    service({ clusterIP: "10.96.0.10" }),
    service({ ipFamilies: ["IPv6"] }),
    service({ ipFamilyPolicy: "RequireDualStack" }),
    annotated(object("v1", "Node", "a"), "scheduler.alpha.kubernetes.io/taints", [{ key: "a", effect: "Some" }]),
    annotated(structuredClone(autoscaler), "autoscaling.alpha.kubernetes.io/metrics", [{ type: "Other" }]),
    object("coordination.k8s.io/v1alpha2", "LeaseCandidate", "a", { spec: {} }),
    object("authorization.k8s.io/v1", "SubjectAccessReview", "a", { spec: {} }),
  ];
  server.api.routes.set("authorization.k8s.io/v1 SubjectAccessReview", {
    path: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
  } as any);
  const circumstances = { version: server.version, method: "create" } as const;
  for (const one of refused) {
    expect({ one, ...(await server.store(one, "create")) }).toMatchObject({ one, isAccepted: false });
    expect((await record(one, circumstances)).skipped).toMatchObject([
      { check: "k8s/left-to-server", unchecked: "rule" },
    ]);
  }
});

test("so is the growth of a claim whose class is not known", async () => {
  const claim = (storage) =>
    object("v1", "PersistentVolumeClaim", "data", {
      spec: { storageClassName: "fixed", accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } },
    });
  await server.store(claim("1Gi"), "server-side");
  await server.markBound(claim("1Gi"));
  expect((await server.dryRun(claim("2Gi"), "server-side")).isAccepted).toBe(false);
  const circumstances = { version: server.version, method: "server-side", stored: { object: claim("1Gi") } } as const;
  expect((await record(claim("2Gi"), circumstances)).skipped).toMatchObject([{ check: "k8s/left-to-server" }]);
  expect((await record(claim("1Gi"), circumstances)).skipped).toEqual([]);
});

test("an ordinary Service, and one that keeps its port, leave nothing to the server", async () => {
  const service = (spec) => object("v1", "Service", "b", { spec: { ports: [{ port: 80 }], ...spec } });
  const circumstances = { version: server.version, method: "server-side" } as const;
  for (const spec of [{}, { type: "LoadBalancer" }, { clusterIP: "None", ipFamilies: ["IPv6"] }]) {
    expect((await server.dryRun(service(spec), "create")).message).toBe("");
    expect((await record(service(spec), circumstances)).skipped).toEqual([]);
  }
  const fixed = service({ type: "NodePort", clusterIP: "10.0.0.77", ports: [{ port: 80, nodePort: 30_081 }] });
  const stored = { object: (await server.store(fixed, "server-side")).result, isFetched: true };
  expect((await server.store(fixed, "server-side")).message).toBe("");
  expect((await record(fixed, { ...circumstances, stored })).skipped).toEqual([]);
});

test.for([
  ["object.spec.serviceAccountName == 'default'", undefined, "go"],
  ["!has(object.spec.serviceAccountName)", false, "denied"],
  ["!has(object.spec.volumes)", false, "go"],
  ["!has(object.spec.volumes)", true, "denied"],
  ["!has(object.spec.volumes)", undefined, "not checked"],
  ["object.spec.volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds == 3607", true, "go"],
  ["object.spec.containers[0].volumeMounts[0].readOnly == true", true, "go"],
  ["!has(object.metadata.creationTimestamp)", false, "not checked"],
  ["!has(object.metadata.managedFields)", false, "not checked"],
] as const)("a policy sees what the server adds to a Pod: %s, token %s", async ([expression, token, outcome]) => {
  const name = `p${Buffer.from(`${token}${expression}`).reduce((sum, byte) => sum + byte, 0)}`;
  const matchConstraints = { resourceRules: rulesFor("pods"), objectSelector: { matchLabels: { policy: name } } };
  const validations = [{ expression: "object.metadata.name != 'probe'", message: "loaded" }, { expression }];
  const held = [
    object(ADMISSION, "ValidatingAdmissionPolicy", name, { spec: { matchConstraints, validations } }),
    object(ADMISSION, "ValidatingAdmissionPolicyBinding", name, {
      spec: { policyName: name, validationActions: ["Deny"] },
    }),
  ];
  for (const one of held) await server.store(one, "create");
  const sent = changed(pod({ automountServiceAccountToken: token }), { "metadata.labels": { policy: name } });
  const probe = changed(structuredClone(sent), { "metadata.name": "probe" });
  await until(
    async () => (await server.dryRun(probe, "create")).message.includes("loaded"),
    () => "the policy was not loaded",
  );
  expect((await server.dryRun(sent, "create")).isAccepted).toBe(outcome === "go");
  const { findings, skipped } = await admit([sent], held);
  expect([findings.length, skipped.length]).toEqual([Number(outcome === "denied"), Number(outcome === "not checked")]);
});

test("a claim template is compared with the LimitRange that its claims will meet", async () => {
  const inShop = { metadata: { namespace: "shop" } };
  const limits = [{ type: "PersistentVolumeClaim", max: { storage: "1Gi" } }];
  const range = object("v1", "LimitRange", "small", { ...inShop, spec: { limits } });
  await server.store(range, "create");
  for (const storage of ["1Gi", "2Gi"]) {
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } };
    const { isAccepted } = await server.dryRun(
      object("v1", "PersistentVolumeClaim", "a", { ...inShop, spec }),
      "create",
    );
    const labels = { app: "a" };
    const volumes = [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec } } }];
    const template = { metadata: { labels }, spec: podSpec({ volumes }) };
    const set = object("apps/v1", "StatefulSet", "a", {
      ...inShop,
      spec: {
        selector: { matchLabels: labels },
        template,
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec }],
      },
    });
    const { findings } = await admit([set], [range]);
    expect(isAccepted).toBe(storage === "1Gi");
    expect(findings.map(({ check }) => check)).toEqual(isAccepted ? [] : Array(2).fill("admission/limit-exceeded"));
  }
});
