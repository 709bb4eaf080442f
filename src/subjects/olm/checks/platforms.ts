import { defineCheck } from "../../../core/check.js";
import type { Check, CheckInfo } from "../../../core/check.js";
import { groupBy, unique } from "../../../core/collections.js";
import { listOf, quote } from "../../../core/words.js";
import type { Bundle } from "../bundle.js";
import { located, podSpecs } from "../csv.js";
import type { CsvObject, Located } from "../csv.js";

/** By image: its platforms as `os/architecture`, or why they are not known. */
export type ImagePlatforms = ReadonlyMap<string, readonly string[] | string>;

declare module "../../../core/check.js" {
  interface Facts {
    containerTool: string;
    imagePlatforms: ImagePlatforms;
  }
}

interface UsedImage extends Located<string> {
  isManager: boolean;
}

/** Those of the deployments and the related ones, each at its first mention. */
export function imagesOf(csv: CsvObject): UsedImage[] {
  const deployed = podSpecs(csv).flatMap(({ value: { containers = [] }, path }) => {
    const hasManager = containers.some(({ name }) => name === "manager");
    return located(containers, ...path, "containers").map(({ value: { name, image = "" }, path: at }) => ({
      value: image,
      path: [...at, "image"],
      isManager: hasManager ? name === "manager" : name !== "kube-rbac-proxy",
    }));
  });
  const related = located(csv.value.spec?.relatedImages, "spec", "relatedImages").map(({ value, path }) => ({
    value: value.image ?? "",
    path: [...path, "image"],
    isManager: false,
  }));
  const all = [...deployed.filter(({ isManager }) => isManager), ...deployed, ...related];
  return [...groupBy(all, ({ value }) => value)].flatMap(([image, [first]]) => (image ? [first] : []));
}

function inspected(csv: CsvObject, known: ImagePlatforms): (UsedImage & { platforms: readonly string[] })[] {
  return imagesOf(csv).flatMap((image) => {
    const platforms = known.get(image.value);
    return typeof platforms === "object" ? [{ ...image, platforms }] : [];
  });
}

const AXES = [
  { label: "operatorframework.io/os.", usual: "linux", index: 0 },
  { label: "operatorframework.io/arch.", usual: "amd64", index: 1 },
] as const;
type Axis = (typeof AXES)[number];

function labelled(csv: CsvObject, { label }: Axis): string[] {
  return Object.entries(csv.value.metadata?.labels ?? {})
    .filter(([key, value]) => key.startsWith(label) && value === "supported")
    .map(([key]) => key.slice(label.length));
}

const declared = (csv: CsvObject, axis: Axis): string[] =>
  labelled(csv, axis).length > 0 ? labelled(csv, axis) : [axis.usual];
const along = ({ index }: Axis, platforms: readonly string[]): string[] =>
  platforms.map((pair) => pair.split("/")[index] ?? "");
const pairsOf = (systems: readonly string[], architectures: readonly string[]): string[] =>
  systems.flatMap((os) => architectures.map((architecture) => `${os}/${architecture}`));
const without = (items: readonly string[], others: readonly string[]): string[] =>
  unique(items).filter((item) => !others.includes(item));

function ofManagers(csv: CsvObject, known: ImagePlatforms, axis: Axis): string[] {
  return inspected(csv, known).flatMap(({ isManager, platforms }) => (isManager ? along(axis, platforms) : []));
}

export const CONTAINER_TOOLS = ["", "docker", "podman", "none"];

export const containerToolInvalid = defineCheck({
  id: "olm/container-tool-invalid",
  severity: "error",
  summary: "The optional value container-tools is not docker, podman or none.",
  why: "operator-sdk refuses it. holdshort needs neither program, and only heeds none.",
  remedy: "Leave it out, or pass none to leave images alone.",
  needs: ["containerTool"],
  run: (_: Bundle, { containerTool }) =>
    CONTAINER_TOOLS.includes(containerTool) ? [] : [{ message: `container-tools is ${quote(containerTool)}` }],
});

const inspectFailed = defineCheck({
  id: "olm/image-inspect-failed",
  severity: "warning",
  summary: "The platforms of an image could not be looked up.",
  why: "It is left out of the comparisons, so the verdict is incomplete.",
  remedy: "Publish the image, or log in to its registry.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    for (const { value, path } of imagesOf(csv)) {
      const problem = imagePlatforms.get(value) ?? "it was not looked up";
      if (typeof problem !== "string") continue;
      yield { message: `${quote(value)} cannot be inspected: ${problem}`, at: csv.at(...path) };
      yield { cause: "failed", reason: `the platforms of ${quote(value)} are not known` };
    }
  },
});

const platformMissing = defineCheck({
  id: "olm/image-platform-missing",
  severity: "error",
  summary: "An image is not built for a platform that the CSV's labels declare.",
  why: "OperatorHub offers the operator there, and its pods cannot start.",
  remedy: "Build the image for that platform, or remove the label.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    const wanted = pairsOf(declared(csv, AXES[0]), declared(csv, AXES[1]));
    for (const { value, path, platforms } of inspected(csv, imagePlatforms)) {
      const absent = without(wanted, platforms);
      if (absent.length > 0)
        yield { message: `${quote(value)} is not built for ${listOf(absent, "or")}`, at: csv.at(...path) };
    }
  },
});

const labelMissing = defineCheck({
  id: "olm/platform-label-missing",
  severity: "warning",
  summary: "The operator's image is built for a platform that the CSV has no label for.",
  why: "OperatorHub does not offer the operator there.",
  remedy: "Add the label, with the value supported.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    for (const axis of AXES) {
      const wanted = [...declared(csv, axis), ...ofManagers(csv, imagePlatforms, axis)];
      const labels = without(wanted, labelled(csv, axis)).map((name) => axis.label + name);
      if (labels.length > 0 && without(wanted, [axis.usual]).length > 0)
        yield { message: `there is no label ${listOf(labels, "or")}`, at: csv.atKey("metadata", "labels") };
    }
  },
});

const narrower = defineCheck({
  id: "olm/image-platform-narrower",
  severity: "warning",
  summary: "A sidecar or related image is built for fewer platforms than the operator.",
  why: "The operator starts there, and what it runs does not.",
  remedy: "Build the image for the same platforms.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    // What a label declares has a check of its own.
    const wanted = AXES.map((axis) => without(ofManagers(csv, imagePlatforms, axis), declared(csv, axis)));
    for (const { value, path, platforms, isManager } of inspected(csv, imagePlatforms)) {
      const absent = AXES.flatMap((axis) => without(wanted[axis.index] ?? [], along(axis, platforms)));
      if (!isManager && absent.length > 0)
        yield { message: `${quote(value)} is not built for ${listOf(absent, "or")}`, at: csv.at(...path) };
    }
  },
});

/** For each pod with an inspected image: the platforms that its required node affinity allows. */
function* affinities(
  csv: CsvObject,
  known: ImagePlatforms,
): Generator<Located<string[]> & { images: [string, readonly string[]][] }> {
  for (const { value: pod, path } of podSpecs(csv)) {
    const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
    const allowed = terms.flatMap(({ matchExpressions = [] }) => {
      const valuesOf = (name: string): string[] =>
        matchExpressions.flatMap(({ key, operator, values = [] }) =>
          key === `kubernetes.io/${name}` && operator === "In" ? values : [],
        );
      return pairsOf(valuesOf("os"), valuesOf("arch"));
    });
    const images = unique((pod.containers ?? []).map(({ image = "" }) => image)).flatMap(
      (image): [string, readonly string[]][] => {
        const platforms = known.get(image);
        return typeof platforms === "object" ? [[image, platforms]] : [];
      },
    );
    if (images.length > 0) yield { value: allowed, path: [...path, "affinity", "nodeAffinity"], images };
  }
}

const affinityMissing = defineCheck({
  id: "olm/node-affinity-missing",
  severity: "warning",
  summary: "A deployment does not say which platforms its pods need.",
  why: "In a mixed cluster they may land on a node that cannot run their images.",
  remedy: "Require a node affinity term with In on both kubernetes.io/os and kubernetes.io/arch.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    for (const { value, path } of affinities(csv, imagePlatforms))
      if (value.length === 0) yield { message: "no node affinity names both os and arch", at: csv.atKey(...path) };
  },
});

const affinityMismatch = defineCheck({
  id: "olm/node-affinity-mismatch",
  severity: "warning",
  summary: "A deployment's node affinity and its image name different platforms.",
  why: "Its pods may land where the image cannot run, or stay away from nodes where it could.",
  remedy: "List the image's platforms in the node affinity.",
  needs: ["imagePlatforms"],
  *run({ csv }: Bundle, { imagePlatforms }) {
    for (const { value: allowed, path, images } of affinities(csv, imagePlatforms))
      for (const [image, platforms] of allowed.length > 0 ? images : [])
        if (without(allowed, platforms).length + without(platforms, allowed).length > 0)
          yield {
            message: `the affinity allows ${listOf(unique(allowed))}, but ${quote(image)} is built for ${listOf(platforms) || "no platform"}`,
            at: csv.atKey(...path),
          };
  },
});

export const PLATFORM_CHECKS: readonly Check<Bundle>[] = [
  inspectFailed,
  platformMissing,
  labelMissing,
  narrower,
  affinityMissing,
  affinityMismatch,
];

export const multiarch: CheckInfo = {
  id: "olm/multiarch",
  summary: "The platforms of the bundle's images were not compared with the ones that it declares.",
  why: "That takes their registries, so it is done only on request.",
  remedy: "Run bundle validate with --select-optional name=multiarch.",
};

export const imageNotPulled: CheckInfo = {
  id: "olm/image-not-pulled",
  summary: "A bundle's image could not be pulled, so the bundle was not judged.",
  why: "What was not read may hold anything.",
  remedy: "Check the reference, and log in with docker login or podman login.",
};
