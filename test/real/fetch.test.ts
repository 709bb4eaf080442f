import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { render } from "../../src/commands/render.js";
import { Recorder } from "../../src/core/recorder.js";
import { renderChart } from "../../src/helm/render-chart.js";
import { RenderTools } from "../../src/helm/render-context.js";
import { check } from "../../src/index.js";
import { createTarget } from "../../src/objects/target.js";
import { kubeVersion } from "../../src/version/kube-version.js";
import { argoApplication, fluxKustomization, fluxSource, helmRelease, settings, yaml } from "../support/gitops.js";
import { Content, MANIFEST_TYPE, tgz } from "../support/oci.js";
import { REFUSING } from "../support/refusing.js";
import { about, chart, configMap, OLD_JOB, oldChart, results } from "../support/renders.js";
import { scratch, within } from "../support/scratch.js";
import { serve } from "../support/serve.js";

const LOGIN = `Basic ${btoa("me:swordfish")}`;

/** Serves files, and notes what is asked for. `site.status` makes it fail. */
async function siteOf(read, { login }: any = {}) {
  const site: any = { requests: [], status: undefined };
  site.url = await serve((url, { headers }) => {
    site.requests.push(url.pathname);
    if (site.status) return [site.status];
    if (login && headers.authorization !== login) return [401, "", { "www-authenticate": 'Basic realm="a"' }];
    const body = read(url);
    return body === undefined
      ? [404]
      : [200, body, { "content-type": url.pathname.includes("/manifests/") ? MANIFEST_TYPE : "text/plain" }];
  });
  site.host = new URL(site.url).host;
  return site;
}

/** Version 1.0.0 has a removed API, and 1.1.0 has not. */
function chartRepository(options?) {
  const entry = (version) => ({ apiVersion: "v2", name: "sample", version, urls: [`sample-${version}.tgz`] });
  const files = {
    "/index.yaml": { apiVersion: "v1", entries: { sample: [entry("1.1.0"), entry("1.0.0")] } },
    "/sample-1.0.0.tgz": tgz(within("sample", oldChart())),
    "/sample-1.1.0.tgz": tgz(within("sample", chart(undefined, about({ version: "1.1.0" })))),
  };
  return siteOf(({ pathname }) => files[pathname], options);
}

async function gitServer(files, options?) {
  const [work, served] = [scratch(files), scratch()];
  const git = (...args) =>
    execFileSync("git", ["-C", work, "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
      encoding: "utf8",
    });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "start");
  git("tag", "v1");
  git("tag", "v1.0.0");
  // Each of these refs has a commit of its own, a day after the one before, with a ConfigMap that names it.
  for (const [index, ref] of (options?.refs ?? []).entries()) {
    writeFileSync(`${work}/which.yaml`, yaml(settings("which", { ref })));
    vi.stubEnv("GIT_COMMITTER_DATE", `2024-01-${10 + index}T00:00:00Z`);
    git("add", ".");
    git("commit", "--quiet", "-m", ref);
    git("update-ref", `refs/${ref}`, "HEAD");
  }
  git("clone", "--quiet", "--bare", ".", `${served}/apps.git`);
  git("-C", `${served}/apps.git`, "update-server-info");
  const site = await siteOf(
    ({ pathname }) => (existsSync(served + pathname) ? readFileSync(served + pathname) : undefined),
    options,
  );
  return Object.assign(site, { commit: git("rev-parse", "HEAD").trim() });
}

const needing = (repository, rest = {}, files = {}) =>
  scratch(
    chart([configMap("a")], {
      ...about({ name: "top", dependencies: [{ name: "sample", version: "1.0.0", repository, ...rest }] }),
      ...files,
    }),
  );
const leftOut = async (root, options = {}) =>
  (await check([root], options)).skipped
    .filter(({ check: id }) => /not-(?:rendered|built)/.test(id))
    .map(({ cause, unchecked }) => `${cause} ${unchecked}`);

const IN_CHART = ["k8s/api-removed Chart.yaml:1"];
const IN_KUSTOMIZATION = ["k8s/api-removed kustomization.yaml:1"];
let [home, cache] = ["", ""];

beforeEach(() => {
  [home, cache] = [scratch(), scratch()];
  for (const name of ["HOME", "XDG_CONFIG_HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"])
    vi.stubEnv(name, home);
  vi.stubEnv("HOLDSHORT_CACHE", cache);
});
afterEach(() => void vi.unstubAllEnvs());

describe("a remote dependency", () => {
  test("is counted without --fetch, judged with it, and later judged from the cache", async () => {
    const site = await chartRepository();
    const root = needing(site.url);
    expect(await leftOut(root)).toEqual(["off chart"]);
    expect(await leftOut(root, { policy: [scratch({ "p.rego": "package main\ndeny contains 1 if false" })] })).toEqual([
      "failed chart",
    ]);
    expect([site.requests, readdirSync(cache)]).toEqual([[], []]);

    expect(await results(root, { fetch: true })).toEqual(IN_CHART);
    site.requests.length = 0;
    expect([await results(root), await results(root, { fetch: true }), site.requests]).toEqual([
      IN_CHART,
      IN_CHART,
      [],
    ]);
    expect(existsSync(`${root}/charts`)).toBe(false);
  });

  test("is not needed if the values switch it off", async () => {
    const root = needing(
      `http://${REFUSING}`,
      { alias: "db", condition: "db.on" },
      { "values.yaml": 'db: {"on": false}' },
    );
    expect([await leftOut(root), await leftOut(root, { set: ["db.on=true"] })]).toEqual([[], ["off chart"]]);
  });

  test("is the newest in its range, unless the lock file names another", async () => {
    const { url: repository } = await chartRepository();
    const lock = { "Chart.lock": JSON.stringify({ dependencies: [{ name: "sample", version: "1.0.0", repository }] }) };
    expect(await results(needing(repository, { version: "1.x" }), { fetch: true })).toEqual([]);
    expect(await results(needing(repository, { version: "1.x" }, lock), { fetch: true })).toEqual(IN_CHART);
  });

  test("comes with the login that helm has for its repository", async () => {
    const { url } = await chartRepository({ login: LOGIN });
    expect((await check([needing(url)], { fetch: true })).verdict).toBe("incomplete");
    const repositories = [{ name: "ours", url, username: "me", password: "swordfish" }];
    writeFileSync(`${home}/repositories.yaml`, JSON.stringify({ repositories }));
    expect(await results(needing(url), { fetch: true })).toEqual(IN_CHART);
    expect(await results(needing("@ours"), { fetch: true })).toEqual(IN_CHART);
  });

  test("comes from a registry, with its login", async () => {
    const content = new Content();
    const layer = content.blob(
      tgz(within("sample", oldChart())),
      "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
    );
    content.tag(
      "1.0.0",
      content.manifest(content.blob(about({})["Chart.yaml"], "application/vnd.cncf.helm.config.v1+json"), [layer]),
    );
    const { host } = await siteOf((url) => content.answer(url)[1], { login: LOGIN });
    writeFileSync(`${home}/config.json`, JSON.stringify({ auths: { [host]: { auth: btoa("me:swordfish") } } }));
    const root = needing(`oci://${host}/charts`);
    expect(await results(root, { fetch: true, plainHttp: [host] })).toEqual(IN_CHART);
    expect(await results(root)).toEqual(IN_CHART);
  });

  test("in an outage is incomplete, says why, and shows no password", async () => {
    const site = Object.assign(await chartRepository(), { status: 503 });
    const report = await check([needing(`http://me:swordfish@${site.host}`)], { fetch: true });
    expect([report.verdict, report.skipped[0]?.reason]).toEqual([
      "incomplete",
      expect.stringMatching(/sample 1.0.0 from http.*503 Service Unavailable/),
    ]);
    expect(JSON.stringify(report)).not.toContain("swordfish");
    expect(readdirSync(`${cache}/v1/charts`)).toEqual([]);
  });
});

describe("a remote entry of a kustomization", () => {
  const BASE = {
    ...within("base", { "kustomization.yaml": "resources: [job.yaml]", "job.yaml": OLD_JOB }),
    ...within("web", oldChart()),
  };
  const using = (target, more = "") =>
    scratch({ "kustomization.yaml": `resources: ["${target}", a.yaml]\n${more}`, "a.yaml": configMap("a") });

  test("in git is fetched on request, by tag, commit or HEAD, and kept", async () => {
    const site = await gitServer(BASE);
    const roots = [
      "//base?ref=v1",
      `/base?ref=${site.commit}`,
      `//base?version=${site.commit.slice(0, 8)}`,
      "//base",
    ].map((rest) => using(`${site.url}/apps.git${rest}`));
    for (const root of roots) expect(await leftOut(root)).toEqual(["off source"]);
    expect(site.requests).toEqual([]);
    for (const root of roots) expect(await results(root, { fetch: true })).toEqual(IN_KUSTOMIZATION);

    site.status = 503;
    for (const root of roots) expect(await results(root)).toEqual(IN_KUSTOMIZATION);
    expect(await results(roots[0], { fetch: true })).toEqual(["kustomize/not-built"]);
  });

  test("in git comes with git's login, and leaves the repository of a running hook alone", async () => {
    const site = await gitServer(BASE, { login: LOGIN });
    const root = using(`${site.url}/apps.git//base`);
    expect(await results(root, { fetch: true })).toEqual(["kustomize/not-built"]);
    writeFileSync(`${home}/.gitconfig`, "[credential]\nhelper = store\n");
    writeFileSync(`${home}/.git-credentials`, `http://me:swordfish@${site.host.replace(":", "%3a")}\n`);
    vi.stubEnv("GIT_INDEX_FILE", `${home}/index`);
    expect([await results(root, { fetch: true }), existsSync(`${home}/index`)]).toEqual([IN_KUSTOMIZATION, false]);
  });

  test("cannot read outside its repository", async () => {
    const site = await gitServer({ "kustomization.yaml": "resources: [../../.gitignore]" });
    const { findings } = await check([using(`${site.url}/apps.git`)], { fetch: true });
    expect(findings.map(({ message }) => message)).toEqual(['"../../.gitignore" lies outside the source']);
  });

  test("that is a file is fetched under --allow-remote-resources too, and takes patches", async () => {
    const { url } = await siteOf(() => OLD_JOB);
    const patch = "patches:\n- target: {kind: CronJob}\n  patch: '- {op: replace, path: /apiVersion, value: batch/v1}'";
    expect(await results(using(`${url}/job.yaml`), { allowRemoteResources: true })).toEqual(IN_KUSTOMIZATION);
    expect(await results(using(`${url}/job.yaml`, patch))).toEqual([]);
  });

  test("that is a chart is kept in a cache within the tree, which is not searched", async () => {
    const [{ url }, git] = [await chartRepository(), await gitServer(BASE)];
    const root = scratch({ "kustomization.yaml": `helmCharts: [{name: sample, version: 1.0.0, repo: "${url}"}]` });
    const cacheDir = `${root}/cache`;
    await check([using(`${git.url}/apps.git//base`)], { fetch: true, cacheDir });
    expect(await results(root, { fetch: true, cacheDir })).toEqual(IN_KUSTOMIZATION);
    expect(await results(root, { cacheDir })).toEqual(IN_KUSTOMIZATION);
  });

  test("that is a chart in git is rendered for an application", async () => {
    const [{ url }, tools] = [await gitServer(BASE), new RenderTools({ fetch: true })];
    const context = {
      tools,
      target: createTarget({ kubeVersion: kubeVersion("1.34") }),
      out: new Recorder("a", "chart"),
    };
    const rendered = await renderChart(
      { chart: { git: { url: `${url}/apps.git`, ref: "v1" }, path: "web" }, at: { file: "app.yaml" } },
      context,
    );
    tools.close();
    expect(rendered?.objects.map((object) => [object.ref.kind, object.at("apiVersion").file])).toEqual([
      ["CronJob", "app.yaml"],
    ]);
  });
});

test("the sources of applications are counted without --fetch, judged with it, and later judged from the cache", async () => {
  const [charts, git] = await Promise.all([chartRepository(), gitServer({ "jobs/job.yaml": OLD_JOB })]);
  const url = `${git.url}/apps.git`;
  const chartOf = { chart: "sample", version: "1.0.x", sourceRef: { kind: "HelmRepository", name: "charts" } };
  const root = scratch({
    "flux/sources.yaml": yaml(
      fluxSource("HelmRepository", "charts", { url: charts.url }),
      fluxSource("GitRepository", "apps", { url, ref: { semver: "1.x" } }),
    ),
    "flux/release.yaml": yaml(helmRelease("a", { chart: { spec: chartOf } })),
    "flux/jobs.yaml": yaml(
      fluxKustomization("jobs", { targetNamespace: "a", sourceRef: { kind: "GitRepository", name: "apps" } }),
    ),
    "argo/release.yaml": yaml(
      argoApplication("a", { repoURL: charts.url, path: undefined, chart: "sample", targetRevision: "1.0.0" }),
    ),
    "argo/jobs.yaml": yaml(argoApplication("jobs", { repoURL: url, targetRevision: "v1" })),
  });
  expect((await leftOut(root)).toSorted()).toEqual(["off chart", "off chart", "off source", "off source"]);
  expect([charts.requests, git.requests]).toEqual([[], []]);

  const files = async (options) =>
    (await results(root, options)).map((result) => result.replace(/:\d+$/, "")).toSorted();
  const expected = ["argo/jobs", "argo/release", "flux/jobs", "flux/release"].map(
    (name) => `k8s/api-removed ${name}.yaml`,
  );
  expect(await files({ fetch: true })).toEqual(expected);
  [charts.status, git.status] = [503, 503];
  expect(await files({})).toEqual(expected);
  const stale = (await check([root])).skipped.filter(({ reason }) => reason.includes("from the cache"));
  expect(stale.map(({ location }) => String(location?.file).replace(`${root}/`, "")).toSorted()).toEqual([
    "argo/jobs.yaml",
    "flux/jobs.yaml",
    "flux/release.yaml",
  ]);
});

test("a range of versions leads to the tag that Flux or Argo CD would take", async () => {
  const tags = ["v1.2.0+b", "v1.2.0+c", "v1.2.0+a", "v1.3", "1.4.0-rc.1", "v2.0.0", "web/1.1.0", "web/1.9.0"];
  const refs = [...tags.map((tag) => `tags/${tag}`), "heads/release-1.x", "heads/7.x"];
  const url = `${(await gitServer({ "a.txt": "" }, { refs })).url}/apps.git`;
  const takenBy = async (...objects) => {
    const rendered = await render([scratch({ "a.yaml": yaml(...objects) })], { fetch: true });
    return rendered.objects.flatMap(({ value }: any) => value.data?.ref ?? []).join();
  };
  const flux = (semver) =>
    takenBy(
      fluxSource("GitRepository", "apps", { url, ref: { semver } }),
      fluxKustomization("a", { path: ".", sourceRef: { kind: "GitRepository", name: "apps" } }),
    );
  const argo = (targetRevision, tagPrefix?) =>
    takenBy(argoApplication("a", { repoURL: url, path: ".", targetRevision, tagPrefix }));

  expect(await Promise.all(["1.x", ">=1.0.0-0 <2.0.0-0", "3.x"].map(flux))).toEqual([
    "tags/v1.2.0+a",
    "tags/1.4.0-rc.1",
    "",
  ]);
  expect(await Promise.all(["1.X", "1.0 - 2.0", "release-1.x", "7.x"].map((one) => argo(one)))).toEqual([
    "tags/v1.3",
    "tags/v2.0.0",
    "heads/release-1.x",
    "heads/7.x",
  ]);
  expect(await Promise.all([argo("1.*", "web/"), argo("1.1.0", "web/")])).toEqual(["tags/web/1.9.0", "tags/web/1.1.0"]);
});
