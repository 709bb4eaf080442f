import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { parseKubeconfig } from "../src/cluster/kubeconfig.js";
import { currentIdToken } from "../src/cluster/oidc/id-token.js";
import { TokenStore } from "../src/cluster/oidc/token-store.js";
import { LookupError } from "../src/core/errors.js";
import { canonical } from "../src/core/json.js";
import { outlineOf, releaseOf } from "../src/helm/storage.js";
import { fuzz, SECRET, withFiles } from "./support/fuzz.js";
import { yaml } from "./support/gitops.js";
import { deployment } from "./support/manifests.js";
import { damage, damageBytes, mutate } from "./support/mutate.js";

// What other programs have stored: Helm's record of a release, and kubectl's tokens.

const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, stringData: { password: SECRET } };
const MANIFEST = `---\n# Source: a/templates/web.yaml\n${deployment("web")}---\n# Source: a/templates/a.yaml\n${yaml(secret)}`;
const RELEASE = {
  namespace: "shop",
  apply_method: "ssa",
  chart: { metadata: { name: "a", version: "1.0.0", kubeVersion: ">=1.25.0-0" } },
  hooks: [{ path: "a/templates/hook.yaml", manifest: deployment("hook") }],
  manifest: MANIFEST,
};

const VALID = { driver: "configmap", text: btoa(JSON.stringify(RELEASE)) };

function makeRecord(random) {
  const release = random.below(2)
    ? damage(random, RELEASE)
    : { ...RELEASE, manifest: mutate(random, [MANIFEST], ["---\n", "# Source: ", "&a ", "*a"]) };
  const packed = random.pick([gzipSync, (text) => Buffer.from(text)])(JSON.stringify(release));
  const text = (random.below(8) ? packed : damageBytes(random, packed)).toString("base64");
  return random.below(2) ? { driver: "secret", text: btoa(text) } : { driver: "configmap", text };
}

async function readRecord({ driver, text }) {
  const cluster: any = {
    facts: { get: (_, look) => look() },
    connection: { client: { get: async () => ({ data: { release: text } }) } },
  };
  const revision = { driver, namespace: "shop", name: "a", key: "a.v1", number: 1, status: "deployed" };
  const [outline, release]: any[] = await Promise.all([outlineOf(cluster, revision), releaseOf(cluster, revision)]);
  expect(outline.objects.map(({ ref }) => ref)).toEqual(release.objects.map(({ ref }) => ref));
  expect(outline.objects.filter((object) => "value" in object)).toEqual([]);
  if (text === VALID.text) expect(release.objects).toHaveLength(2);
  return true;
}

const ID_TOKEN = `e30.${Buffer.from('{"exp":99999999999}').toString("base64url")}.c2ln`;
const KUBECONFIG = `# Kept by hand.
current-context: a
users:
  - name: a
    user:
      auth-provider:
        name: oidc
        config: { id-token: ${ID_TOKEN}, refresh-token: old, client-secret: "${SECRET}" }
  - name: b
    user: { token: older, exec: { args: ["yes", 0755] } }
`;

function makeTokens(random) {
  const token = () => random.pick(["new", mutate(random, ["new"], ["$&", ": ", " #", "true", "old"]).toWellFormed()]);
  return {
    text: mutate(random, [KUBECONFIG, JSON.stringify(parseKubeconfig(Buffer.from(KUBECONFIG)))], ["old", "&a ", "*a"]),
    tokens: { "id-token": token(), "refresh-token": token() },
  };
}

/** A token that has rotated cannot be had again, so the file must take it, and lose nothing else. */
const saveTokens = ({ text, tokens }) =>
  withFiles({ config: text }, async (root) => {
    const file = `${root}/config`;
    const store = new TokenStore(file, "a");
    const config = store.read();
    await currentIdToken({ value: { "auth-provider": { config } }, folder: root });
    const wanted: any = parseKubeconfig(readFileSync(file));
    Object.assign(wanted.users.find((user) => user?.name === "a").user["auth-provider"].config, tokens);
    await store.save(tokens);
    expect(canonical(parseKubeconfig(readFileSync(file)))).toBe(canonical(wanted));
    return true;
  });

fuzz([
  { name: "release records", quick: 500, valid: VALID, errors: [LookupError], make: makeRecord, run: readRecord },
  { name: "saved tokens", quick: 300, errors: [LookupError], make: makeTokens, run: saveTokens },
]);
