// Small Kubernetes objects. Each test changes what it is about.

export const object = (apiVersion, kind, name, rest: any = {}): any => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const deployment = (labels: any = { app: "web" }, spec: any = {}) =>
  object("apps/v1", "Deployment", "web", {
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "app", image: "example.invalid/app:1" }] } },
      ...spec,
    },
  });

export const claim = (storage = "1Gi", spec: any = {}) =>
  object("v1", "PersistentVolumeClaim", "data", {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } }, ...spec },
  });

export const version = (name, fields: any = { size: { type: "integer" } }, rest: any = {}) => ({
  name,
  served: true,
  storage: name === "v1",
  schema: {
    openAPIV3Schema: { type: "object", properties: { spec: { type: "object", properties: fields, ...rest.spec } } },
  },
  ...rest.version,
});

export const widgetCrd = (versions: any[] = [version("v1")], { group = "example.com", scope = "Namespaced" } = {}) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `widgets.${group}`, {
    spec: { group, scope, names: { kind: "Widget", plural: "widgets" }, versions },
  });

export const widget = (name, spec, group = "example.com") => object(`${group}/v1`, "Widget", name, { spec });

/** The files of a chart. A template is text, or an object. */
export const chartFiles = (chartVersion, templates: any[], files = {}) => ({
  "Chart.yaml": JSON.stringify({ apiVersion: "v2", name: "sample", version: chartVersion }),
  ...Object.fromEntries(
    templates.map((one, index) => [
      `templates/${index}.yaml`,
      typeof one === "string" ? one : JSON.stringify(one, null, 2),
    ]),
  ),
  ...files,
});
