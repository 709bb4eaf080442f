import * as fc from "fast-check";
import { expect, test } from "vitest";
import { deployment, object, widget } from "../../test/support/objects.js";
import { looksSecret } from "../k8s/secret-words.js";
import { isWithheld } from "../k8s/withheld.js";
import { toSnapshot } from "./snapshot.js";
import { Secrets, withholdSecrets } from "./withhold.js";

const saved = (...objects): any[] => [...withholdSecrets(objects, new Secrets()).values()];
const secret = (text) => object("v1", "Secret", "s", { stringData: { a: text } });
const withEnv = (name, value) => {
  const workload = deployment();
  workload.spec.template.spec.containers[0] = { name: "app", imagePullPolicy: "Always", env: [{ name, value }] };
  return workload;
};

test("a key looks secret by its words, unless it only says where a secret is", () => {
  const secrets = ["password", "adminPassword", "DB_PASS", "dsn", "api-key", "clientSecret", "auth", "tls.key"];
  const others = ["existingSecret", "secretName", "tokenFile", "topologyKey", "passive", "author", "imagePullSecrets"];
  expect([secrets.filter((key) => !looksSecret(key)), others.filter(looksSecret)]).toEqual([[], []]);
});

test("a Secret's text is found wherever it is copied to", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.constantFrom(String, JSON.stringify), (rest, spell) => {
      const text = `canary-1${rest}`;
      const copies = [
        withEnv("A", `x${spell(text)}`),
        widget("w", { a: [text] }),
        object("v1", "Pod", "p", { spec: { hostname: text } }),
      ];
      expect(JSON.stringify(saved(secret(text), ...copies))).not.toMatch(/canary|Y2FuYXJ5/);
    }),
  );
});

test("equal values stay equal, and a word of Kubernetes stays as it is", () => {
  const [first, same, other, workload] = saved(secret("Always"), secret("Always"), secret("b"), withEnv("TOKEN", "t"));
  expect([first.data.a === same.data.a, first.data.a === other.data.a]).toEqual([true, false]);
  const [{ imagePullPolicy, env }] = workload.spec.template.spec.containers;
  expect([imagePullPolicy, isWithheld(env[0].value)]).toEqual(["Always", true]);
});

test.for([
  "db:\n  pass: canary",
  '{"privateKey":"canary"}',
  String.raw`{"config":"{\"pwd\":\"canary\"}"}`,
  "AWS_SECRET_ACCESS_KEY=canary",
  "run --api-token canary",
  "https://canary@host.example/hook",
  'proxy_set_header Authorization "Bearer canary";',
])("a text that has a credential in it is withheld: %j", (text) => {
  expect(JSON.stringify(saved(object("v1", "ConfigMap", "c", { data: { file: text } })))).not.toContain("canary");
});

test("so are the argument after a secret-looking flag, and the options of a volume", () => {
  const args = ["--api-token", "canary", "--auth", "--port", "80", "--token-file=/run/a", "ssh://git@host/a"];
  const volumes = [
    { csi: { volumeAttributes: { password: "canary" } } },
    { flexVolume: { options: { password: "canary" } } },
  ];
  const [pod, volume] = saved(
    object("v1", "Pod", "p", { spec: { containers: [{ args }], volumes } }),
    object("v1", "PersistentVolume", "v", { spec: { mountOptions: ["password=canary"] } }),
  );
  expect(JSON.stringify([pod, volume])).not.toContain("canary");
  expect(pod.spec.containers[0].args.filter((arg) => !isWithheld(arg))).toEqual(args.toSpliced(1, 1));
});

function snapshotOf(password, secrets = new Secrets()) {
  const name = `db-${password}`;
  const objects = [
    object("v1", "Secret", "s", { stringData: { password } }),
    object("v1", "Service", name),
    object("v1", "Pod", "p", { spec: { subdomain: name, containers: [{ image: "postgres", args: [password] }] } }),
  ];
  const facts: any = [
    ["release default/r", { value: objects }],
    [`get /api/v1/namespaces/default/services/${name}`, { value: objects[1] }],
  ];
  return toSnapshot(new Map([["c", facts]]), secrets).contexts.c as any;
}

test("a name that holds a password is changed wherever it stands, so that references and facts still meet", () => {
  const facts = snapshotOf("a-long-canary");
  const [, service, pod] = facts["release default/r"].value;
  const { name } = service.metadata;
  expect(JSON.stringify(facts)).not.toContain("canary");
  expect([name.length, name.slice(0, 3), pod.spec.subdomain]).toEqual(["db-a-long-canary".length, "db-", name]);
  expect(facts[`get /api/v1/namespaces/default/services/${name}`].value).toEqual(service);
});

test.for(["postgres", "admin"])("a name that has the password %s in it by chance stays", (password) => {
  expect(snapshotOf(password)["release default/r"].value[1].metadata.name).toBe(`db-${password}`);
});
