import { asText } from "./bundle.js";
import { object } from "./objects.js";

export const MANIFEST = "io.kubernetes.manifest";
export const RENDER = "io.kubernetes.render";
export const SOME_DIGEST = `sha256:${"ab".repeat(32)}`;

export const stream = (objects) => objects.map((one) => `---\n${asText(one)}`).join("");
export const settings = (name, data = { a: "1" }, metadata = {}) => object("v1", "ConfigMap", name, { data, metadata });

export const pinned = (image, { digest }) => ({ image, contentDigest: digest });

export const descriptor = (rest = {}): any => ({
  schemaVersion: "v1.2.0",
  name: "beacon",
  version: "1.0.0",
  invocationImages: [{ image: "example.invalid/installer:1", contentDigest: SOME_DIGEST }],
  definitions: { text: { type: "string" } },
  ...rest,
});

/** The fields of pattern 2. */
export const rendering = () => ({
  actions: { [RENDER]: {} },
  outputs: { [MANIFEST]: { definition: "text", applyTo: [RENDER], path: "/cnab/app/outputs/manifest" } },
});

export const permissions = (...rules) => ({ "io.kubernetes.rbac": { version: "v1alpha1", rules } });
export const rule = (resources = ["configmaps"], verbs = ["get", "list", "create", "patch", "delete"]) => ({
  apiGroups: [""],
  resources,
  verbs,
});
