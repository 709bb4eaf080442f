import { expect, test } from "vitest";
import { object } from "../../test/support/objects.js";
import { scratch } from "../../test/support/scratch.js";
import { UNKNOWN_VALUE } from "../objects/unknown-values.js";
import { check } from "./check.js";
import { render } from "./render.js";

test("a Secret's data is hidden, also in the copy that a tool keeps in an annotation", async () => {
  const secret = object("v1", "Secret", "s", { stringData: { a: "canary" } });
  const annotations = { "kapp.k14s.io/original": JSON.stringify(secret), team: "harmless" };
  const folder = scratch({ "a.json": JSON.stringify({ ...secret, metadata: { name: "s", annotations } }) });
  const printed = async (options) => JSON.stringify((await render([folder], options)).objects);

  expect(await printed({})).toContain("harmless");
  expect(await printed({})).not.toContain("canary");
  expect(await printed({ showValues: true })).toContain("canary");
});

const folderOf = (...objects) => scratch({ "a.json": objects.map((one) => JSON.stringify(one)).join("\n") });
const rendered = async (...objects): Promise<any[]> =>
  (await render([folderOf(...objects)])).objects.map(({ value }) => value);
const settings = (text) => object("v1", "ConfigMap", "c", { data: { file: text } });
const running = (fields) => object("v1", "Pod", "p", { spec: { containers: [{ name: "a", image: "a", ...fields }] } });

test.for([
  "postgres://app:canary@db:5432/app",
  "redis://:c@n/ary@cache",
  "https://canary0123456789abcdef@git.example/a",
  "app:canary@tcp(db:3306)/app",
  "host=db password=canary sslmode=disable",
  "Server=db;Pwd=canary;",
  "https://host.example/hook?a=b&token=canary",
  "db:\n  password: canary\n  port: 1",
  'smtp_pass = "the canary"',
  '{"clientSecret":"canary"}',
  String.raw`{"config":"{\"apiKey\":\"canary\"}"}`,
  "run --api-token canary",
  'proxy_set_header Authorization "Bearer canary123";',
  "-----BEGIN EC PRIVATE KEY-----\ncanary\n-----END EC PRIVATE KEY-----\n",
])("the password in %j is hidden, and the rest stays", async (text) => {
  const [{ data }] = await rendered(settings(text));
  const [before, after] = data.file.split(UNKNOWN_VALUE);
  expect([text.startsWith(before), text.endsWith(after), /ary/.test(data.file)]).toEqual([true, true, false]);
});

test("so is one in a variable, an argument, a custom object, or a copy of a Secret's", async () => {
  const objects = await rendered(
    object("v1", "Secret", "s", { stringData: { password: "a-canary" } }),
    running({ env: [{ name: "DB_PASS", value: "canary" }], args: ["--token", "canary", "-a", "a-canary"] }),
    object("helm.toolkit.fluxcd.io/v2", "Thing", "t", { spec: { values: { adminPassword: "canary" } } }),
  );
  expect(JSON.stringify(objects)).not.toContain("canary");
});

test.for([
  "postgres://app:$(DB_PASSWORD)@db/app",
  "ssh://git@host.example/a",
  "http://host:8080/a@b",
  "oci://host:5000/a:1@sha256:00",
  "password: ${PASSWORD}\ntoken: /run/secrets/token\nkey: zone\nsecretName: tls\nuse_token: yes",
])("%j is no password, so its object stays as it is", async (text) => {
  expect(await rendered(settings(text))).toEqual([settings(text)]);
});

test("check still takes the objects in which something is hidden", async () => {
  const objects = await rendered(object("v1", "Secret", "s", { data: { a: "YQ==" } }), settings("password: canary"));
  expect(await check([folderOf(...objects)])).toMatchObject({ verdict: "go", findings: [] });
});
