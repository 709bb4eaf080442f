import { SECRET } from "../fuzz.js";
import {
  argoApplication,
  argoSpec,
  deployment,
  fluxKustomization,
  fluxSource,
  helmRelease,
  settings,
  URL_OF_TREE,
} from "../gitops.js";
import { image, repoFiles, TEMPLATE } from "../repo.js";

// Valid trees that use most of the fields that are read. A file is a text, a document, or a list of documents.

const PATCH = { target: { kind: "Deployment", name: "w.*" }, patch: "- {op: add, path: /spec/replicas, value: 2}" };
const IMAGE = { name: "example.invalid/app", newTag: "2" };
const REPOSITORY = "https://charts.example.invalid";

const OWN_CHART = { chart: "./chart", sourceRef: { kind: "GitRepository", name: "flux-system" } };
const NO_SCALARS = [{}, { toString: 1 }];

const CHART = {
  "chart/Chart.yaml": { apiVersion: "v2", name: "echo", version: "1.0.0" },
  "chart/values.yaml": { size: 1, image: { tag: "a" } },
  "chart/templates/web.yaml":
    "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: {{ .Values.size }}\n",
};
const WEB = { "web/web.yaml": deployment("web"), "web/kustomization.yaml": { resources: ["web.yaml"] } };
const PART = {
  "part/kustomization.yaml": { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component", images: [IMAGE] },
};

const ARTIFACTS = {
  apiVersion: "source.extensions.fluxcd.io/v1beta1",
  kind: "ArtifactGenerator",
  metadata: { name: "parts", namespace: "flux-system" },
  spec: {
    sources: [{ alias: "own", kind: "GitRepository", name: "flux-system" }],
    artifacts: [{ name: "part", copy: [{ from: "@own/web/**", to: "@artifact/web/", exclude: ["*.{md,txt}"] }] }],
  },
};

export const FLUX = {
  damaged: {
    "cluster/web.yaml": fluxKustomization("web", {
      targetNamespace: "shop",
      dependsOn: [{ name: "plain" }],
      patches: [PATCH],
      images: [IMAGE],
      components: ["../part"],
      commonMetadata: { labels: { team: "a" }, annotations: { note: "b" } },
      postBuild: {
        substitute: { TAG: "1" },
        substituteFrom: [
          { kind: "ConfigMap", name: "open" },
          { kind: "Secret", name: "closed", optional: true },
        ],
      },
    }),
    "cluster/plain.yaml": [
      fluxKustomization("plain", { sourceRef: { kind: "ExternalArtifact", name: "part" }, path: "./web" }),
      ARTIFACTS,
    ],
    "cluster/release.yaml": helmRelease("echo", {
      chart: { spec: { ...OWN_CHART, valuesFiles: ["chart/values.yaml"] } },
      targetNamespace: "shop",
      install: { createNamespace: true, crds: "Skip" },
      values: { size: 2, image: { tag: "b" } },
      valuesFrom: [
        { kind: "ConfigMap", name: "open", valuesKey: "VALUES" },
        { kind: "Secret", name: "closed", valuesKey: "VALUES" },
        { kind: "Secret", name: "closed", valuesKey: "TOKEN", targetPath: "logins[0].token" },
      ],
      postRenderers: [{ kustomize: { patches: [PATCH], images: [IMAGE] } }],
    }),
    "cluster/remote.yaml": [
      fluxSource("HelmRepository", "charts", { url: REPOSITORY }),
      fluxSource("OCIRepository", "packed", { url: "oci://registry.example.invalid/a", ref: { semver: "1.x" } }),
      helmRelease("a", {
        chart: { spec: { chart: "a", version: "1.0.0", sourceRef: { kind: "HelmRepository", name: "charts" } } },
      }),
      helmRelease("b", { chart: undefined, chartRef: { kind: "OCIRepository", name: "packed" } }),
    ],
    "cluster/sources.yaml": [
      fluxSource("GitRepository", "flux-system", {
        url: URL_OF_TREE,
        ref: { branch: "main" },
        ignore: "/*\n!/web\n!/part\n!/chart\n!/cluster",
      }),
      settings("open", { SIZE: "2", VALUES: "size: 3\nlist: [a]" }),
    ],
    "cluster/instance.yaml": {
      apiVersion: "fluxcd.controlplane.io/v1",
      kind: "FluxInstance",
      metadata: { name: "flux", namespace: "flux-system" },
      spec: { sync: { kind: "GitRepository", name: "second", url: URL_OF_TREE, ref: "refs/heads/main", path: "web" } },
    },
  },
  whole: {
    ...CHART,
    ...WEB,
    ...PART,
    "cluster/closed.yaml": settings("closed", { TOKEN: SECRET, VALUES: `token: ${SECRET}` }, "Secret"),
  },
  independent: ["web", "plain", "release", "remote", "instance"].map((name) => `cluster/${name}.yaml`),
  regressions: NO_SCALARS.map((file) => ({
    "cluster/release.yaml": helmRelease("echo", { chart: { spec: { ...OWN_CHART, valuesFiles: [file] } } }),
  })),
  built: deployment("web", { image: "${TOKEN}.invalid/app:${TAG:=1}" }),
};

const applicationSet = (name, spec) => ({ ...argoApplication(name), kind: "ApplicationSet", spec });
const IN_GIT = { repoURL: URL_OF_TREE, revision: "HEAD" };

export const ARGO = {
  damaged: {
    "apps/chart.yaml": argoApplication("chart", undefined, {
      source: undefined,
      sources: [
        {
          repoURL: URL_OF_TREE,
          path: "chart",
          helm: {
            releaseName: "echo",
            valueFiles: ["values.yaml", "$own/settings/a/config.yaml"],
            values: "size: 2\n",
            parameters: [{ name: "list[0].a", value: "$ARGOCD_APP_NAME,b", forceString: true }],
            fileParameters: [{ name: "text", path: "values.yaml" }],
            apiVersions: ["example.com/v1"],
          },
        },
        { repoURL: URL_OF_TREE, ref: "own" },
        { repoURL: REPOSITORY, chart: "a", targetRevision: "1.x", helm: { valuesObject: { a: 1 } } },
      ],
      syncPolicy: {
        automated: { prune: true },
        syncOptions: ["CreateNamespace=true", "ServerSideApply=true"],
        managedNamespaceMetadata: { labels: { team: "a" } },
      },
    }),
    "apps/web.yaml": argoApplication("web", {
      kustomize: {
        namePrefix: "a-",
        images: ["example.invalid/app=other.invalid/app:2"],
        replicas: [{ name: "web", count: 2 }],
        commonLabels: { team: "${ARGOCD_APP_NAME}" },
        components: ["../part"],
        patches: [PATCH],
      },
    }),
    "apps/plain.yaml": argoApplication("plain", {
      directory: { recurse: true, include: "{*.yaml,[a-c]?.json}", exclude: "x/*" },
    }),
    "apps/names.yaml": applicationSet("names", {
      generators: [
        {
          list: { elements: [{ name: "one", values: { a: "b" } }], elementsYaml: "- name: two" },
          selector: { matchExpressions: [{ key: "name", operator: "In", values: ["one"] }] },
        },
        {
          git: {
            ...IN_GIT,
            directories: [{ path: "settings/*" }, { path: "settings/b", exclude: true }],
            values: { a: "{{path[0]}}" },
            template: { metadata: { name: "{{path.basename}}" } },
          },
        },
      ],
      template: { metadata: { name: "{{name}}" }, spec: argoSpec({ path: "plain" }) },
    }),
    "apps/matrix.yaml": applicationSet("matrix", {
      goTemplate: true,
      goTemplateOptions: ["missingkey=error"],
      generators: [
        {
          matrix: {
            generators: [
              { git: { ...IN_GIT, files: [{ path: "settings/**/config.yaml" }], pathParamPrefix: "own" } },
              { list: { elements: [{ name: "{{ .stage }}-a" }] } },
            ],
          },
        },
      ],
      template: { metadata: { name: "{{ .name }}" }, spec: argoSpec({ path: "plain" }) },
      templatePatch: "metadata: {labels: {folder: '{{ .own.path.basename }}'}}",
    }),
    "settings/a/config.yaml": { stage: "test", cluster: { size: 1 } },
    "web/.argocd-source.yaml": { kustomize: { images: ["example.invalid/app:3"] } },
  },
  whole: { ...CHART, ...WEB, ...PART, "plain/a.yaml": settings("a", { token: SECRET }, "Secret") },
  independent: ["chart", "web", "plain", "names", "matrix"].map((name) => `apps/${name}.yaml`),
  regressions: NO_SCALARS.flatMap((odd) =>
    [{ replicas: [{ name: "web", count: odd }] }, { components: [odd] }].map((kustomize) => ({
      "apps/web.yaml": argoApplication("web", { kustomize }),
    })),
  ),
  built: deployment("web"),
};

export const HELMFILE = {
  damaged: {
    "helmfile.yaml": [
      { bases: ["environments.yaml"] },
      {
        helmfiles: [{ path: "more/*.yaml.gotmpl", values: [{ given: "a" }] }],
        repositories: [{ name: "far", url: REPOSITORY, oci: false }],
        helmDefaults: { createNamespace: false },
        apiVersions: ["example.com/v1"],
        templates: {
          first: { namespace: "shop", labels: { a: "b" }, missingFileHandler: "Warn" },
          usual: {
            chart: "./chart",
            inherit: [{ template: "first", except: ["labels"] }],
            values: ["values/{{ .Release.Name }}.yaml.gotmpl"],
          },
        },
        releases: [
          {
            name: "a",
            inherit: [{ template: "usual" }],
            condition: "extra.enabled",
            values: [{ size: 2, login: "ref+vault://a" }, "values/closed.yaml"],
            valuesTemplate: [{ name: "{{ .Release.Name }}" }],
            set: [
              { name: "a.b", value: "x,y" },
              { name: "list", values: [1, "two"] },
              { name: "text", file: "values/text.txt" },
            ],
            setString: [{ name: "number", value: 3 }],
          },
          {
            name: "b",
            namespace: "shop",
            chart: "far/b",
            version: "1.0.0",
            installed: true,
            secrets: ["values/closed.yaml"],
          },
        ],
      },
    ],
    "environments.yaml": {
      environments: { default: { values: ["values/usual.yaml", { stage: "test" }], defaults: [{ size: 1 }] } },
    },
    "more/one.yaml.gotmpl":
      "environments: {default: {}}\n---\nreleases:\n- name: {{ .Values.given }}-inner\n  chart: ../chart\n",
    "values/usual.yaml": { extra: { enabled: true } },
    "values/a.yaml.gotmpl": 'size: {{ env "SIZE" | default 2 }} {{/* a */}}\nread: {{ readFile "text.txt" | quote }}\n',
  },
  whole: { ...CHART, "values/text.txt": "one, {two}", "values/closed.yaml": { token: SECRET } },
  built: deployment("web"),
};

export const KUSTOMIZATIONS_AND_CHARTS = {
  damaged: {
    "overlay/kustomization.yaml": {
      apiVersion: "kustomize.config.k8s.io/v1beta1",
      kind: "Kustomization",
      namespace: "shop",
      nameSuffix: "-a",
      resources: ["../web"],
      components: ["../part"],
      labels: [{ pairs: { team: "a" }, includeSelectors: true }],
      commonAnnotations: { note: "a" },
      images: [IMAGE],
      replicas: [{ name: "web", count: 2 }],
      patches: [PATCH, { path: "patch.yaml" }],
      patchesStrategicMerge: ["patch.yaml"],
      transformers: ["transformer.yaml"],
      configMapGenerator: [{ name: "open", files: ["a=patch.yaml"], literals: ["b=c"] }],
      secretGenerator: [{ name: "closed", envs: ["closed.env"] }],
      replacements: [
        {
          source: { kind: "ConfigMap", name: "open" },
          targets: [{ select: { kind: "Deployment" }, fieldPaths: ["metadata.labels.a"] }],
        },
      ],
    },
    "overlay/patch.yaml": deployment("web", { replicas: 3 }),
    "overlay/transformer.yaml": {
      apiVersion: "builtin",
      kind: "PatchTransformer",
      metadata: { name: "a" },
      path: "patch.yaml",
    },
    "far/kustomization.yaml": {
      resources: ["https://git.example.invalid/a/b//c?ref=v1", "../web"],
      helmGlobals: { chartHome: ".." },
      helmCharts: [
        { name: "chart", releaseName: "a", valuesInline: { size: 2 }, valuesMerge: "override", apiVersions: ["a/v1"] },
      ],
      vars: [{ name: "A", objref: { apiVersion: "v1", kind: "Service", name: "a" } }],
    },
    ...WEB,
    ...PART,
    ...CHART,
    "chart/Chart.yaml": {
      ...CHART["chart/Chart.yaml"],
      kubeVersion: ">=1.25.0-0",
      dependencies: [
        {
          name: "inner",
          version: "^1",
          alias: "other",
          condition: "other.enabled",
          tags: ["a"],
          "import-values": [{ child: "a", parent: "b" }],
        },
      ],
    },
    "chart/values.schema.json": {
      type: "object",
      properties: { size: { type: "integer", minimum: 1 }, image: { $ref: "#/definitions/a" } },
      definitions: { a: { required: ["tag"] } },
    },
    "chart/charts/inner/Chart.yaml": { apiVersion: "v2", name: "inner", version: "1.0.0" },
    "chart/ci/a-values.yaml": { size: 2 },
    "chart/.helmignore": "*.txt\n/a/\n",
  },
  whole: { "overlay/closed.env": `TOKEN=${SECRET}\n` },
  built: deployment("web", { replicas: 3 }),
};

const mapping = (template_name, type, catalog) => ({ template_name, type, catalog_names: [catalog] });
const bundles = (...versions) => ({ Bundles: versions.map((version) => ({ Image: image(version) })) });

export const CATALOG_TEMPLATES = {
  damaged: {
    "operators/beacon/ci.yaml": {
      fbc: {
        enabled: true,
        catalog_mapping: [mapping("a.yaml", "olm.template.basic", "v4.17"), mapping("b.yaml", "olm.semver", "v4.18")],
      },
    },
    [TEMPLATE]: {
      schema: "olm.template.basic",
      entries: [
        { schema: "olm.package", name: "beacon", defaultChannel: "stable" },
        {
          schema: "olm.channel",
          package: "beacon",
          name: "stable",
          entries: [
            { name: "beacon.v1.0.0" },
            { name: "beacon.v1.1.0", replaces: "beacon.v1.0.0", skips: ["beacon.v0.9.0"], skipRange: "<1.1.0" },
          ],
        },
        { schema: "olm.bundle", image: image("1.0.0") },
        { schema: "olm.bundle", image: image("1.1.0") },
      ],
    },
    [TEMPLATE.replace("a.yaml", "b.yaml")]: {
      Schema: "olm.semver",
      GenerateMajorChannels: true,
      GenerateMinorChannels: true,
      DefaultChannelTypePreference: "major",
      Candidate: bundles("1.0.0", "1.1.0"),
      Stable: bundles("1.0.0"),
    },
    "operators/beacon/1.2.0/release-config.yaml": {
      catalog_templates: [
        {
          template_name: "a.yaml",
          channels: ["stable"],
          replaces: "beacon.v1.1.0",
          skips: ["beacon.v1.0.0"],
          skipRange: "<1.2.0",
        },
        { template_name: "b.yaml", channels: ["Fast"] },
      ],
    },
  },
  whole: repoFiles(),
};
