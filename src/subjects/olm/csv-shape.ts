import { deploymentSpec } from "../../k8s/shapes/deployment.js";
import { intOrString, labelSelector, objectMeta, policyRule, time, typeMeta } from "../../k8s/shapes/meta.js";
import {
  anything,
  boolean,
  each,
  embedded,
  formatted,
  int32,
  list,
  string,
  stringMap,
  strings,
  struct,
} from "../../schema/shape.js";
import type { Decoded } from "../../schema/shape.js";
import { parsePrerelease, parseTolerant } from "../../version/semver.js";

const descriptors = list(
  struct({ ...each(string, "path", "displayName", "description"), "x-descriptors": strings, value: anything }),
);

const apiDescription = {
  ...each(string, "name", "version", "kind", "displayName", "description"),
  ...each(descriptors, "specDescriptors", "statusDescriptors", "actionDescriptors"),
  resources: list(struct(each(string, "name", "kind", "version"))),
};

const apiServices = list(
  struct({ ...apiDescription, ...each(string, "group", "deploymentName"), containerPort: int32 }),
);

const link = struct(each(string, "name", "url"));

/** What a catalog copies from the spec into a bundle's olm.csv.metadata, under the same names. */
export const listingFields = {
  ...each(string, "displayName", "description", "maturity", "minKubeVersion"),
  ...each(stringMap, "labels", "annotations"),
  keywords: strings,
  installModes: list(struct({ type: string, supported: boolean })),
  nativeAPIs: list(struct(each(string, "group", "version", "kind"))),
  provider: link,
  links: list(link),
  maintainers: list(struct(each(string, "name", "email"))),
};

export const crdDescriptions = struct(each(list(struct(apiDescription)), "owned", "required"));
export const apiServiceDefinitions = struct(each(apiServices, "owned", "required"));

const permissions = list(struct({ serviceAccountName: string, rules: list(policyRule) }));

const install = struct({
  strategy: string,
  spec: struct({
    permissions,
    clusterPermissions: permissions,
    deployments: list(struct({ name: string, label: stringMap, spec: deploymentSpec })),
  }),
});

const webhook = struct({
  ...each(string, "type", "generateName", "deploymentName", "webhookPath"),
  ...each(string, "failurePolicy", "matchPolicy", "reinvocationPolicy", "sideEffects"),
  ...each(strings, "admissionReviewVersions", "conversionCRDs"),
  ...each(int32, "containerPort", "timeoutSeconds"),
  targetPort: intOrString,
  objectSelector: labelSelector,
  rules: list(
    struct({
      operations: strings,
      ...embedded({ ...each(strings, "apiGroups", "apiVersions", "resources"), scope: string }),
    }),
  ),
});

const spec = struct({
  ...listingFields,
  replaces: string,
  skips: strings,
  version: { ...formatted("a version such as 1.2.3", (text) => parseTolerant(text) !== undefined), onNull: "refuse" },
  release: {
    ...formatted("a release such as 1 or rc.2", (text) => parsePrerelease(text) !== undefined),
    onNull: "refuse",
  },
  install,
  customresourcedefinitions: crdDescriptions,
  apiservicedefinitions: apiServiceDefinitions,
  webhookdefinitions: list(webhook),
  icon: list(struct(each(string, "base64data", "mediatype"))),
  relatedImages: list(struct(each(string, "name", "image"))),
  selector: labelSelector,
  cleanup: struct({ enabled: boolean }),
});

const phase = { ...each(string, "phase", "reason", "message"), ...each(time, "lastUpdateTime", "lastTransitionTime") };
const requirement = each(string, "group", "version", "kind", "status", "message", "uuid");

const status = struct({
  ...phase,
  ...each(time, "certsLastUpdated", "certsRotateAt"),
  conditions: list(struct(phase)),
  requirementStatus: list(struct({ ...requirement, name: string, dependents: list(struct(requirement)) })),
  cleanup: struct({
    pendingDeletion: list(
      struct({ ...each(string, "group", "kind"), instances: list(struct(each(string, "name", "namespace"))) }),
    ),
  }),
});

export const csvShape = struct({ ...typeMeta, metadata: objectMeta, spec, status });

/** A ClusterServiceVersion as OLM decodes it. */
export type Csv = Decoded<typeof csvShape>;
