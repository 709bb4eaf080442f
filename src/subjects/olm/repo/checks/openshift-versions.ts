import { defineCheck } from "../../../../core/check.js";
import { listSome, quote } from "../../../../core/words.js";
import { compareMinors, formatMinor } from "../../../../version/kube-version.js";
import type { KubeVersion } from "../../../../version/kube-version.js";
import { inOpenShiftRange, OPENSHIFT_RELEASES, parseOpenShiftRange } from "../../../../version/openshift.js";
import { OPENSHIFT_VERSIONS } from "../listing.js";
import type { Listing } from "../listing.js";
import type { Submission } from "../operator.js";

const MIN_KUBE_VERSION = ["spec", "minKubeVersion"];
const NUMBER = String.raw`(0|[1-9]\d{0,8})`;
const MINIMUM = new RegExp(
  String.raw`^${NUMBER}(?:\.${NUMBER}(?:\.${NUMBER})?)?(?:-[\dA-Za-z.-]+)?(?:\+[\dA-Za-z.-]+)?$`,
);

function minimumOf({ csv }: Listing): KubeVersion | undefined {
  const match = MINIMUM.exec(csv.text(...MIN_KUBE_VERSION).trim());
  return match ? { major: Number(match[1]), minor: Number(match[2] ?? 0), patch: Number(match[3] ?? 0) } : undefined;
}

/** The range, for a bundle whose minKubeVersion gives reason to look at it. */
function rangeText(listing: Listing): string | undefined {
  return minimumOf(listing) && listing.annotation(OPENSHIFT_VERSIONS).trim();
}

/** The OpenShift releases that the bundle is offered on and whose Kubernetes is older than, or the same as, it needs. */
function offeredOn(listing: Listing): { older: string[]; same: string[] } {
  const minimum = minimumOf(listing);
  const text = rangeText(listing);
  const range = text ? parseOpenShiftRange(text) : undefined;
  const where = (order: number): string[] =>
    OPENSHIFT_RELEASES.filter(
      ({ version, kubernetes }) =>
        minimum && range && inOpenShiftRange(version, range) && Math.sign(compareMinors(kubernetes, minimum)) === order,
    ).map(({ version }) => formatMinor(version));
  return { older: where(-1), same: where(0) };
}

export const minKubeVersionInvalid = defineCheck({
  id: "catalog/min-kube-version-invalid",
  severity: "error",
  summary: "spec.minKubeVersion cannot be compared with OpenShift's versions.",
  why: "The pipeline reads numbers and dots only, with no v.",
  remedy: "Write three numbers, such as 1.29.0.",
  *run({ listing }: Submission) {
    const text = listing.csv.text(...MIN_KUBE_VERSION);
    if (text && !minimumOf(listing))
      yield { message: `${quote(text)} is not a Kubernetes version`, at: listing.csv.at(...MIN_KUBE_VERSION) };
  },
});

export const openShiftVersionsMissing = defineCheck({
  id: "catalog/openshift-versions-missing",
  severity: "error",
  summary: `The bundle has a minKubeVersion but no ${OPENSHIFT_VERSIONS}.`,
  why: "It then goes into the catalog of every OpenShift version, also those that are too old for it.",
  remedy: `Add ${OPENSHIFT_VERSIONS} to metadata/annotations.yaml, such as v4.16 for 4.16 and later.`,
  *run({ listing }: Submission) {
    if (rangeText(listing) !== "") return;
    yield {
      message: `spec.minKubeVersion is set, but ${OPENSHIFT_VERSIONS} is not`,
      at: listing.atAnnotation(OPENSHIFT_VERSIONS),
    };
  },
});

const RANGE_FORMS = "Write v4.16 for that version and later, =v4.16 for it alone, or v4.14-v4.16.";

export const openShiftVersionsInvalid = defineCheck({
  id: "catalog/openshift-versions-invalid",
  severity: "error",
  summary: `${OPENSHIFT_VERSIONS} cannot be read.`,
  why: "It decides which catalogs the bundle goes into.",
  remedy: RANGE_FORMS,
  *run({ listing }: Submission) {
    const text = rangeText(listing);
    if (text && !parseOpenShiftRange(text))
      yield {
        message: `${quote(text)} is not a range of OpenShift versions`,
        at: listing.atAnnotation(OPENSHIFT_VERSIONS),
      };
  },
});

export const openShiftVersionsComma = defineCheck({
  id: "catalog/openshift-versions-comma",
  severity: "warning",
  summary: `${OPENSHIFT_VERSIONS} is a comma list other than v4.5,v4.6.`,
  why: "A list does not pick versions. It means the lowest and all later ones.",
  remedy: RANGE_FORMS,
  *run({ listing }: Submission) {
    const text = rangeText(listing) ?? "";
    if (!parseOpenShiftRange(text)?.isOddList) return;
    yield {
      message: `${quote(text)} is read as its lowest version and all later ones`,
      at: listing.atAnnotation(OPENSHIFT_VERSIONS),
    };
  },
});

export const minKubeVersionConflict = defineCheck({
  id: "catalog/min-kube-version-conflict",
  severity: "error",
  summary: "The bundle is offered on an OpenShift whose Kubernetes is older than its minKubeVersion.",
  why: "Users there see the operator, and its install never finishes.",
  remedy: `Raise the start of ${OPENSHIFT_VERSIONS}, or lower spec.minKubeVersion.`,
  *run({ listing }: Submission) {
    const { older } = offeredOn(listing);
    if (older.length === 0) return;
    yield {
      message: `the bundle needs Kubernetes ${listing.csv.text(...MIN_KUBE_VERSION)}, but is offered on OpenShift ${listSome(older)}`,
      at: listing.csv.at(...MIN_KUBE_VERSION),
    };
  },
});

export const minKubeVersionPatch = defineCheck({
  id: "catalog/min-kube-version-patch",
  severity: "warning",
  summary: "minKubeVersion asks for a patch release of the Kubernetes that an offered OpenShift runs.",
  why: "Early releases of that OpenShift may run an older patch.",
  remedy: "End spec.minKubeVersion in .0, unless the operator needs that patch.",
  *run({ listing }: Submission) {
    const { older, same } = offeredOn(listing);
    if (older.length > 0 || same.length === 0 || !minimumOf(listing)?.patch) return;
    yield {
      message: `early releases of OpenShift ${listSome(same)} may be older than Kubernetes ${listing.csv.text(...MIN_KUBE_VERSION)}`,
      at: listing.csv.at(...MIN_KUBE_VERSION),
    };
  },
});
