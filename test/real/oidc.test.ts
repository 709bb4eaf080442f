import { spawn } from "node:child_process";
import { createSign, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startControlPlane, until } from "../../scripts/control-plane.mjs";
import { issue } from "../support/certificates.js";
import { CLI } from "../support/cli.js";

// A real API server trusts an issuer that takes each refresh token only once. kubectl shares the kubeconfig.

const folder = mkdtempSync(join(tmpdir(), "holdshort-oidc-"));
const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const SECRET = "a secret+/";
const unspent = new Set<string>();
let plane, server, issuer, grants, behaviour;

function idToken(seconds) {
  const claims = {
    iss: issuer,
    aud: "gate",
    sub: "pilot",
    jti: randomUUID(),
    exp: Math.floor(Date.now() / 1000) + seconds,
  };
  const signed = [{ alg: "RS256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createSign("sha256").update(signed).sign(privateKey, "base64url")}`;
}

function refreshToken() {
  const token = `refresh-${randomUUID()}`;
  unspent.add(token);
  return token;
}

async function answer(request): Promise<[number, unknown]> {
  if (request.url === "/keys") return [200, { keys: [{ ...publicKey.export({ format: "jwk" }), alg: "RS256" }] }];
  if (request.url !== "/token") return [200, { issuer, token_endpoint: `${issuer}/token`, jwks_uri: `${issuer}/keys` }];
  const form = new URLSearchParams(await readText(request));
  const { authorization } = request.headers;
  grants.push({ authorization, keys: [...form.keys()].toSorted() });
  const isClient = behaviour.wantsLoginInForm
    ? form.get("client_secret") === SECRET
    : authorization === `Basic ${btoa("gate:a+secret%2B%2F")}`;
  if (!isClient) return [401, { error: "invalid_client" }];
  const given = form.get("refresh_token") ?? "";
  if (!unspent.delete(given)) return [400, { error: "invalid_grant", error_description: `${given} is spent` }];
  await behaviour.beforeAnswer?.();
  const id = behaviour.omitsIdToken ? undefined : idToken(behaviour.lifetime ?? 3600);
  return [200, { access_token: "unused", token_type: "Bearer", id_token: id, refresh_token: refreshToken() }];
}

beforeAll(async () => {
  const { key, cert } = issue("issuer", { isCa: true, names: ["127.0.0.1"] });
  writeFileSync(`${folder}/issuer.crt`, cert);
  server = createServer({ key, cert }, (request, response) => {
    void answer(request).then(([status, body]) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  issuer = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const flags = { "oidc-issuer-url": issuer, "oidc-client-id": "gate", "oidc-ca-file": `${folder}/issuer.crt` };
  plane = await startControlPlane(folder, { flags });
  await plane.create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
    metadata: { name: "pilot" },
    roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "User", name: `${issuer}#pilot` }],
  });
  const { file } = login({ "id-token": idToken(3600) });
  await until(
    async () => (await kubectl(file)).status === 0,
    () => "the API server does not trust the issuer",
  );
});

beforeEach(() => void ([grants, behaviour] = [[], {}]));

afterAll(async () => {
  await plane?.stop();
  server?.close().closeAllConnections();
  rmSync(folder, { recursive: true, force: true });
});

function login(changes = {}) {
  const config = {
    "idp-issuer-url": issuer,
    "idp-certificate-authority": `${folder}/issuer.crt`,
    "client-id": "gate",
    "client-secret": SECRET,
    "id-token": idToken(-60),
    "refresh-token": refreshToken(),
    ...changes,
  };
  const address = JSON.parse(readFileSync(plane.kubeconfig, "utf8")).clusters[0].cluster.server;
  const text = `# My own note
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "${address}", certificate-authority: ${folder}/apiserver.crt}}]
users:
- {name: other, user: {token: untouched}}
- {name: u, user: {auth-provider: {name: oidc, config: ${JSON.stringify(config)}}}}
`;
  const file = join(mkdtempSync(join(folder, "user-")), "config");
  writeFileSync(file, text, { mode: 0o600 });
  return { file, text };
}

function start(program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  const ended = Promise.all([readText(child.stderr), once(child, "close")]);
  return Object.assign(
    ended.then(([stderr, [status, signal]]) => ({ status, signal, stderr })),
    { child },
  );
}

const kubectl = (file) => start("kubectl", ["get", "--raw", "/api/v1/namespaces", "--kubeconfig", file]);
const ours = (file) => start(process.execPath, [CLI, "cnab", "list", "--kubeconfig", file]);
const canRefreshAgain = (file) => unspent.has(/refresh-[\da-f-]{36}/.exec(readFileSync(file, "utf8"))?.[0] ?? "");
const withoutTokens = (text) => text.replaceAll(/refresh-[\da-f-]{36}|eyJ[\w.-]+/g, "");

test.for([{}, { wantsLoginInForm: true }])("the issuer is asked as kubectl asks it, with %j", async (chosen) => {
  behaviour = chosen;
  expect(await kubectl(login().file)).toMatchObject({ status: 0 });
  const theirs = grants.splice(0);
  const { file, text } = login();
  expect(await ours(file)).toMatchObject({ status: 0 });
  expect([(await ours(file)).status, (await kubectl(file)).status, grants]).toEqual([0, 0, theirs]);
  expect(withoutTokens(readFileSync(file, "utf8"))).toBe(withoutTokens(text));
  expect([statSync(file).mode & 0o777, readdirSync(dirname(file))]).toEqual([0o600, ["config"]]);
});

test("kubectl and holdshort take turns with the rotating token, also where there is no id-token yet", async () => {
  behaviour = { lifetime: 9 };
  const { file } = login({ "id-token": undefined });
  for (const run of [ours, kubectl, ours, kubectl]) expect(await run(file)).toMatchObject({ status: 0 });
  expect([grants.length >= 4, readFileSync(file, "utf8").includes("untouched")]).toEqual([true, true]);
});

test("runs that start together spend one token", async () => {
  behaviour = { beforeAnswer: () => sleep(1000) };
  const { file } = login();
  const results = await Promise.all([ours(file), ours(file), ours(file)]);
  expect([results.map(({ status }) => status), grants.length]).toEqual([[0, 0, 0], 1]);
});

test("Ctrl-C waits until the new token is saved", async () => {
  const { file } = login();
  const run = ours(file);
  behaviour = { beforeAnswer: () => (run.child.kill("SIGINT"), sleep(500)) };
  const { status, signal } = await run;
  expect([signal ?? status, canRefreshAgain(file), existsSync(`${file}.holdshort-lock`)]).toEqual([
    expect.toBeOneOf(["SIGINT", 130]),
    true,
    false,
  ]);
});

test("the new token is saved even if no id-token comes with it", async () => {
  behaviour = { omitsIdToken: true };
  const { file } = login();
  expect(await ours(file)).toMatchObject({ status: 2, stderr: expect.stringContaining("gave no id-token") });
  expect(canRefreshAgain(file)).toBe(true);
});

test("a refusal does not quote the token, and leaves the file alone", async () => {
  const { file, text } = login({ "refresh-token": "canary" });
  const { status, stderr } = await ours(file);
  expect([status, readFileSync(file, "utf8")]).toEqual([2, text]);
  expect(stderr).toMatch(/^(?![^]*canary)[^]*refused the refresh token/);
});

test("no token is spent for a kubeconfig that could not take the next", async () => {
  const script = '"$0" "$1" cnab list --kubeconfig <(cat "$2")';
  const { status, stderr } = await start("bash", ["-c", script, process.execPath, CLI, login().file]);
  expect([status, grants]).toEqual([2, []]);
  expect(stderr).toMatch(/would be lost|not a regular file/);
});
