import { X509Certificate } from "node:crypto";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { gzipSync } from "node:zlib";
import { Command, CommanderError } from "commander";
import { expect } from "vitest";
import { addHelmFlags, toHelmOptions } from "../src/cli/helm-flags.js";
import { credentialsOf } from "../src/cluster/credentials.js";
import { flattenKubeconfig } from "../src/cluster/flatten.js";
import { Kubeconfig } from "../src/cluster/kubeconfig.js";
import { once } from "../src/core/collections.js";
import { LookupError, UsageError } from "../src/core/errors.js";
import { safeText } from "../src/core/safe-text.js";
import { faultyFieldIn } from "../src/helm/rendered-fault.js";
import { covers as coversChart } from "../src/helm/specs/entry.js";
import { readSpec } from "../src/helm/specs/read.js";
import { TemplateLines } from "../src/helm/template-lines.js";
import { combineValues } from "../src/helm/value-flags.js";
import { writeTar } from "../src/input/archive.js";
import { InputError } from "../src/input/input-error.js";
import { canonicalQuantity, formatAmount, MILLI, quantityValue, roundUpToMilli } from "../src/k8s/quantity.js";
import { scheduleProblem } from "../src/objects/validate/workloads/schedule.js";
import { filesOf, platformsOf } from "../src/oci/image.js";
import { ImageLayout } from "../src/oci/layout.js";
import { readContents } from "../src/subjects/cluster-plan/certificates/pem.js";
import * as x509 from "../src/subjects/cluster-plan/certificates/x509.js";
import { issue } from "./support/certificates.js";
import { HELM_REFUSALS, KUSTOMIZE_REFUSALS, refusalOf } from "./support/fuzz-seeds/refusals.js";
import { expectSound, fuzz, SECRET, withFiles } from "./support/fuzz.js";
import { yaml } from "./support/gitops.js";
import { deployment } from "./support/manifests.js";
import { damage, damageBytes, mutate } from "./support/mutate.js";
import { Content, INDEX_TYPE, MANIFEST_TYPE } from "./support/oci.js";

// The small readers. Each is `make` and `run`, as a target is, and related ones share a target.

const words = (text) => text.split(" ");
const base64 = (bytes) => Buffer.from(bytes).toString("base64");

const schedules = {
  make: (random) =>
    mutate(
      random,
      ["*/5 1-3,7 ? jan-MAR sun", "0 0 1 1 0", "@every 1h30m", "@daily", "CRON_TZ=Europe/Oslo 1 2 3 4 5"],
      words("* / - , 59 60 + TZ= Local 1.5s"),
    ),
  run(text) {
    const problem = scheduleProblem(text);
    if (!/^(?:@|(?:CRON_)?TZ=)/.test(text) && problem === undefined) {
      expect(scheduleProblem(`TZ=UTC ${text}`)).toBeUndefined();
      expect(scheduleProblem(`${text} *`)).toContain("5 fields");
    }
    return problem === undefined;
  },
};

const quantities = {
  make: (random) =>
    mutate(random, words("100m 1.5Gi 2e3 -0.001 +12.E 8Ei 1e-9"), words("Ki Ei n u k E e- 1024 000 .5")),
  run(text) {
    const value = quantityValue(text);
    if (value === undefined) return false;
    // A power of ten is cut off at a thousand.
    if (String(value).length > 900) return true;
    expect(quantityValue(canonicalQuantity(text))).toBe(value);
    expect(quantityValue(roundUpToMilli(text)) % MILLI === 0n || String(value).length > 27).toBe(true);
    if (String(value).length < 28) expect(quantityValue(formatAmount(value))).toBe(value);
    return true;
  },
};

const SPEC_ENTRY = {
  name: "beacon",
  notes: "A note.",
  warnings: ["A warning."],
  source: { chart: "beacon", repository: "https://charts.example.invalid" },
  versions: { start: "1.0.0", end: "2.0.0-rc.1" },
  compatible_k8s_versions: { min: 1.28, max: "1.32.1" },
  necessary_api_versions: ["apps/v1"],
  resources: ["networking.k8s.io/v1/ingresses"],
  opa_checks: ["package a"],
  values_schema: JSON.stringify({
    properties: { a: { $ref: "#/definitions/b" } },
    definitions: { b: { pattern: "^a" } },
  }),
};

const specs = {
  make: (random) =>
    random.below(4)
      ? yaml(damage(random, { addons: [SPEC_ENTRY] }, words("$ref # ( v 1.10 oci://")))
      : mutate(random, [yaml({ addons: [SPEC_ENTRY] })]),
  run(text) {
    const { entries, out } = readSpec("spec.yaml", Buffer.from(text));
    for (const entry of entries) coversChart(entry, { name: "beacon", version: "1.5.0" });
    const isSound = expectSound(out, text);
    if (isSound) expect(entries.length).toBeGreaterThan(0);
    return isSound;
  },
};

const HELM_FLAGS = [
  ...words("--set=a.b[1].c=1,d={e,f} --set-string=a\\.b=2 --set-json=a={} -f=a --wait=legacy --dry-run=server -i"),
  ...words("--server-side=auto --output=table --timeout=5m --devel --no-hooks --reuse-values --version=1.x name"),
];

const flags = {
  make: (random) =>
    random.times(1, 4, () =>
      random.pick([random.pick(HELM_FLAGS), mutate(random, HELM_FLAGS, words("[0] [65536] \\ = {"))]),
    ),
  run(args) {
    const command = new Command().exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
    addHelmFlags(command.option("-o, --output <format>"), { ownFormats: true });
    const options = toHelmOptions(command.parse([`--password=${SECRET}`, ...args], { from: "user" }).opts());
    const { values } = combineValues([], options);
    expect(Object.getPrototypeOf(values)).toBe(Object.prototype);
    return true;
  },
};

const TEMPLATE = `{{- if .Values.on }}\n${deployment("{{ .Values.app }}")}{{- end }}\n`;

const templates = {
  make: (random) => mutate(random, [TEMPLATE, deployment()], ["{{", "}}", "\n---\n", "\n  ", "- ", ": ", "|"]),
  run(text) {
    const ref = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
    const { path = ["spec", "template", "spec", "containers", 0] } = faultyFieldIn(text) ?? {};
    const position = new TemplateLines(text).locate(ref, path, "field");
    if (position) expect(position.line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
    return position !== undefined;
  },
};

const refusals = {
  make: (random) => refusalOf(random, [...HELM_REFUSALS, ...KUSTOMIZE_REFUSALS]),
  run(text) {
    const shown = safeText(text, { literals: [TEMPLATE, "echo/templates/web.yaml"] });
    const forbidden = [SECRET.slice(0, 6), btoa(SECRET).slice(0, 6), "\n"];
    expect(forbidden.filter((part) => shown.includes(part))).toEqual([]);
    return /\w/.test(shown);
  },
};

const issued = once(() => {
  const root = issue("root", { isCa: true });
  return { root, leaf: issue("leaf", { issuer: root, names: ["*.example.com", "192.0.2.1"] }) };
});

const certificates = {
  make(random) {
    const { leaf } = issued();
    const der = damageBytes(random, new X509Certificate(leaf.cert).raw);
    const pem = `-----BEGIN CERTIFICATE-----\n${base64(der).replaceAll(/.{64}/g, "$&\n")}\n-----END CERTIFICATE-----\n`;
    const text = mutate(
      random,
      [leaf.cert + leaf.key, leaf.locked("word", "sec1")],
      ["-----BEGIN ", "-----END ", "\r\n"],
    );
    return base64(random.pick([der, pem + leaf.key, text]));
  },
  run(encoded) {
    const { certificates: read, keys } = readContents(Buffer.from(encoded, "base64"), "word");
    const [root, leaf] = [issued().root, issued().leaf].map(({ cert }) => new X509Certificate(cert));
    const now = Date.now();
    for (const one of read) {
      const said = [x509.nameOf(one), x509.describeIssuer(one), x509.formatTime(one.validTo), x509.daysLeft(one, now)];
      expect(said.join()).not.toMatch(/undefined|NaN/);
      for (const host of ["a.example.com", "192.0.2.1", "::1"]) x509.covers(one, host);
      for (const key of keys) one.checkPrivateKey(key);
      // No changed name keeps its signature.
      if (x509.chainOf(one, { roots: [root], intermediates: read }, now).isComplete)
        expect([one.subject, one.subjectAltName]).toEqual([leaf.subject, leaf.subjectAltName]);
    }
    return read.length > 0;
  },
};

const KUBECONFIG = {
  "current-context": "a",
  contexts: words("a b").map((name) => ({ name, context: { cluster: "a", user: name, namespace: "shop" } })),
  clusters: [
    {
      name: "a",
      cluster: {
        server: "https://api.example.invalid:6443/",
        "certificate-authority": "ca.crt",
        "proxy-url": "proxy.invalid:1",
      },
    },
  ],
  users: [
    { name: "a", user: { tokenFile: "token", as: "b", "as-groups": ["c"], "as-user-extra": { d: ["e"] } } },
    { name: "b", user: { exec: { apiVersion: "a/v1", command: "plugin", args: ["a"], interactiveMode: "Never" } } },
  ],
};

const kubeconfigs = {
  make: (random) => (random.below(4) ? yaml(damage(random, KUBECONFIG)) : mutate(random, [yaml(KUBECONFIG)])),
  run: (text) =>
    withFiles({ config: text, token: SECRET, "ca.crt": "a" }, async (root) => {
      const config = new Kubeconfig(`${root}/config`, {});
      const name = config.choose(undefined);
      const credentials = await credentialsOf(config.context(name));
      for (const header of Object.keys(credentials.headers)) validateHeaderName(header);
      validateHeaderValue("authorization", String(credentials.headers.authorization));
      expect(flattenKubeconfig(credentials, config.namespaceOf(name), "own").text).not.toContain(SECRET);
      return true;
    }),
};

/** A frame of one block that is not compressed. */
function zstd(bytes) {
  const head = Buffer.from("28b52ffd0058000000", "hex");
  head.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

const PATHS = [
  "manifests/a.yaml",
  "/metadata/b.yaml",
  "manifests/.wh.a.yaml",
  "./.wh..wh..opq",
  `${"long/".repeat(30)}a`,
];

function damagedLayer(random) {
  const names = random.times(1, 3, () =>
    random.pick([random.pick(PATHS), mutate(random, PATHS, words("../ / \\ .wh."))]),
  );
  const tar = writeTar(new Map(names.map((name) => [name, Buffer.from("a: 1")])), 0o644);
  const sometimesDamaged = (bytes) => (random.below(4) === 0 ? damageBytes(random, bytes) : Buffer.from(bytes));
  return sometimesDamaged(random.pick([gzipSync, zstd, (plain) => plain])(sometimesDamaged(tar)));
}

const images = {
  make(random) {
    const content = new Content();
    const manifest = (type, fields) => {
      const whole = { schemaVersion: 2, ...fields };
      return content.blob(random.below(5) === 0 ? damage(random, whole) : whole, type);
    };
    const platform = { os: "linux", architecture: "amd64" };
    const layers = random.times(1, 2, () => content.blob(damagedLayer(random), "layer"));
    let top = { ...manifest(MANIFEST_TYPE, { config: content.blob(platform, "config"), layers }), platform };
    for (let depth = random.below(3); depth > 0; depth--)
      top = { ...manifest(INDEX_TYPE, { manifests: [top] }), platform };
    return { digest: top.digest, blobs: [...content.blobs].map(([digest, bytes]) => [digest, base64(bytes)]) };
  },
  async run({ digest, blobs }) {
    const layout = new ImageLayout(
      new Map(blobs.map(([name, bytes]) => [`blobs/${name.replace(":", "/")}`, Buffer.from(bytes, "base64")])),
    );
    const manifest = await layout.manifest(digest);
    await platformsOf(layout, manifest);
    const paths = [...(await filesOf(layout, manifest)).keys()];
    expect(paths.filter((path) => /^\/|(?:^|\/)(?:\.\.(?:\/|$)|\.wh\.[^/]*$)/.test(path))).toEqual([]);
    return true;
  },
};

function anyOf(readers) {
  return {
    make(random) {
      const reader = random.pick(Object.keys(readers));
      return { reader, input: readers[reader].make(random) };
    },
    run: ({ reader, input }) => readers[reader].run(input),
  };
}

fuzz([
  { name: "schedules and quantities", quick: 4000, ...anyOf({ schedules, quantities }) },
  {
    name: "Helm's texts",
    quick: 600,
    errors: [UsageError, CommanderError],
    ...anyOf({ specs, flags, templates, refusals }),
  },
  {
    name: "certificates, kubeconfigs and images",
    quick: 600,
    errors: [UsageError, LookupError, InputError],
    ...anyOf({ certificates, kubeconfigs, images }),
  },
]);
