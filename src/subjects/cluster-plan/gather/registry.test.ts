import { once } from "node:events";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { issue } from "../../../../test/support/certificates.js";
import { REFUSING } from "../../../../test/support/refusing.js";
import { clusterOf, site } from "../../../../test/support/site.js";
import { askEndpoints } from "./endpoints.js";

// Token services, and where a login may go. Debian's registry has no token service, so these servers are the test's own.

const ca = issue("CA", { isCa: true });
const [trusted, untrusted] = [issue("a", { issuer: ca, names: ["127.0.0.1"] }), issue("b", { names: ["127.0.0.1"] })];
const LOGIN = `Basic ${btoa("pilot:swordfish")}`;

afterEach(() => vi.unstubAllEnvs());

/** Keeps each Authorization header that it is sent. */
async function serve(tls, answer) {
  const received: string[] = [];
  const server = (tls ? createServer({ cert: tls.cert, key: tls.key }) : createPlainServer()).on(
    "request",
    ({ headers, url }, reply) => {
      if (headers.authorization) received.push(headers.authorization);
      const [status, challenge = "", body = ""] = answer(headers.authorization, url);
      reply.writeHead(status, { "www-authenticate": challenge }).end(body);
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { origin: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as any).port}`, received };
}

const tokenService = (tls, isOpen = false) =>
  serve(tls, (given, url) =>
    (isOpen || given === LOGIN) && url === "/token?service=a" ? [200, "", '{"token":"T0KEN"}'] : [401],
  );
const withTokens = ({ origin }) =>
  serve(trusted, (given) => (given === "Bearer T0KEN" ? [200] : [401, `Bearer realm="${origin}/token",service="a"`]));
const withBasic = (tls) => serve(tls, (given) => (given === LOGIN ? [200] : [401, 'Basic realm="a"']));

/** The reading of the login at each registry. */
async function logins(registries, fields = {}) {
  const { spec } = site();
  spec.registry = {
    mode: "internal",
    mirrors: { "*": registries.map(({ origin }) => origin) },
    caCert: `literal://${ca.cert}`,
    username: "literal://pilot",
    password: "literal://swordfish",
    ...fields,
  };
  const readings = await askEndpoints(clusterOf(spec));
  expect(JSON.stringify(readings)).not.toMatch(/swordfish|hunter2|T0KEN/);
  return Object.entries(readings).flatMap(([name, reading]: any) =>
    name.startsWith("login") ? [reading?.status ?? reading] : [],
  );
}

const [PASSED, FAILED, UNDECIDED, NOT_TRIED] = ["", 1, 2, 3];
const NO_LOGIN = { username: undefined, password: undefined };

test("a Bearer challenge is followed", async () => {
  const registry = await withTokens(await tokenService(trusted));
  expect(await logins([registry])).toEqual([PASSED]);
  expect(await logins([registry], { password: "literal://hunter2" })).toEqual([FAILED]);
  expect(await logins([registry], NO_LOGIN)).toEqual([FAILED]);
  expect(await logins([await withTokens(await tokenService(trusted, true))], NO_LOGIN)).toEqual([PASSED]);
});

test.each([
  ["without TLS", undefined, NOT_TRIED],
  ["that is not trusted", untrusted, UNDECIDED],
])("a token service %s gets no login", async (_, tls, result) => {
  const service = await tokenService(tls);
  expect([await logins([await withTokens(service)]), service.received]).toEqual([[result], []]);
});

test.each([
  ["without TLS", undefined, {}, NOT_TRIED],
  ["that is not trusted", untrusted, {}, null],
  ["that is declared insecure", untrusted, { insecure: true }, NOT_TRIED],
])("a registry %s gets no login", async (_, tls, fields, result) => {
  const registry = await withBasic(tls);
  expect([await logins([registry], fields), registry.received]).toEqual([[result], []]);
});

test("only the first registry gets the login, and this machine's proxy variables do not count", async () => {
  vi.stubEnv("HTTPS_PROXY", `http://${REFUSING}`);
  const [first, second] = [await withBasic(trusted), await withBasic(trusted)];
  expect([await logins([first, second]), second.received]).toEqual([[PASSED, NOT_TRIED], []]);
});
