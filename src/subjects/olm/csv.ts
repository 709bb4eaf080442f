import type { Path } from "../../core/value.js";
import type { KubeObject } from "../../k8s/object.js";
import type { PolicyRule } from "../../k8s/shapes/meta.js";
import type { Csv } from "./csv-shape.js";

// Ways into a ClusterServiceVersion that several checks share.

export type CsvObject = KubeObject<Csv>;

type Spec = NonNullable<Csv["spec"]>;
type InstallSpec = NonNullable<NonNullable<Spec["install"]>["spec"]>;
type Deployment = NonNullable<InstallSpec["deployments"]>[number];
type PodSpec = NonNullable<NonNullable<NonNullable<Deployment["spec"]>["template"]>["spec"]>;
type Container = NonNullable<PodSpec["containers"]>[number];
type CrdDescription = NonNullable<NonNullable<Spec["customresourcedefinitions"]>["owned"]>[number];

export interface Located<T> {
  value: T;
  path: Path;
}

export function located<T>(items: readonly T[] | undefined, ...path: Path): Located<T>[] {
  return (items ?? []).map((value, index) => ({ value, path: [...path, index] }));
}

export function csvName(csv: CsvObject): string {
  return csv.value.metadata?.name ?? "";
}

export function csvAnnotation(csv: CsvObject, key: string): string | undefined {
  return csv.value.metadata?.annotations?.[key];
}

export function podSpecs(csv: CsvObject): Located<PodSpec>[] {
  return located(csv.value.spec?.install?.spec?.deployments, "spec", "install", "spec", "deployments").map(
    ({ value, path }) => ({
      value: value.spec?.template?.spec ?? {},
      path: [...path, "spec", "template", "spec"],
    }),
  );
}

/** Without the init containers. */
export function containers(csv: CsvObject): Located<Container>[] {
  return podSpecs(csv).flatMap(({ value, path }) => located(value.containers, ...path, "containers"));
}

export function rbacRules(csv: CsvObject): Located<PolicyRule>[] {
  return (["permissions", "clusterPermissions"] as const)
    .flatMap((field) => located(csv.value.spec?.install?.spec?.[field], "spec", "install", "spec", field))
    .flatMap(({ value, path }) => located(value.rules, ...path, "rules"));
}

export function crdDescriptions(csv: CsvObject, ...relations: ("owned" | "required")[]): Located<CrdDescription>[] {
  return relations.flatMap((relation) =>
    located(csv.value.spec?.customresourcedefinitions?.[relation], "spec", "customresourcedefinitions", relation),
  );
}

/** `Widget (example.com/v1)`: names an API in a message and serves as its key. */
export function apiName({
  group = "",
  version = "",
  kind = "",
}: {
  group?: string;
  version?: string;
  kind?: string;
}): string {
  return `${kind} (${group ? `${group}/` : ""}${version})`;
}

/** The group of a CRD, from its name `plural.group`. OLM takes the whole name when it has no dot. */
export function groupInCrdName(crdName = ""): string {
  return crdName.slice(crdName.indexOf(".") + 1);
}
