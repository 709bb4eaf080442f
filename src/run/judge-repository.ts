import { basename, dirname } from "node:path";
import type { Location } from "../core/finding.js";
import { withId } from "../core/report.js";
import type { Judgement } from "../core/report.js";
import { isWithin } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import type { SitePolicy } from "../policy/site-policy.js";
import { duplicate } from "../subjects/olm/catalog/checks/structure.js";
import { judgeCatalog } from "../subjects/olm/catalog/judge.js";
import type { ManifestCache } from "../subjects/olm/read/bundle-files.js";
import { auditOperator } from "../subjects/olm/repo/audit.js";
import { applyWaivers } from "../subjects/olm/repo/waivers.js";
import { planSteps } from "../subjects/olm/steps.js";
import type { Steps } from "../subjects/olm/steps.js";
import { SUITE } from "../subjects/olm/validators.js";
import { CATALOG_VERSIONS } from "../version/openshift.js";
import type { CatalogJob, OperatorJob, Settings } from "./job.js";

export function createRepositoryJudge(
  { bundles, repository: settings = { strictGraph: false, catalogVersions: CATALOG_VERSIONS } }: Settings,
  policy: SitePolicy | undefined,
): (job: OperatorJob | CatalogJob, cache: ManifestCache) => Generator<void, Judgement[]> {
  const stepsByTarget = new Map<string, Steps>();

  /** Without a target from the user, the suite gets the pipeline's. */
  function stepsFor(target: string): Steps {
    const values = bundles.values["k8s-version"] || !target ? bundles.values : { [`${SUITE}:k8s-version`]: target };
    const steps = stepsByTarget.get(target) ?? planSteps({ ...bundles, values });
    stepsByTarget.set(target, steps);
    return steps;
  }

  return function* (job, cache) {
    if (job.kind === "catalog") return [judgeCatalogJob(job, policy)];
    const { id, name, layout, config, selection, waived } = job;
    return yield* auditOperator({ name, folder: diskFolder(id), layout, config }, selection, {
      settings,
      stepsFor,
      cache,
      waived,
      policy,
    });
  };
}

function judgeCatalogJob(
  { id, isFile, catalogVersion, config, waivers, touched }: CatalogJob,
  policy: SitePolicy | undefined,
): Judgement {
  const context = {
    policy,
    catalogVersion,
    allowedRegistries: config.allowedRegistries,
    only: isFile ? basename(id) : undefined,
  };
  const whole = withId(judgeCatalog(diskFolder(isFile ? dirname(id) : id), context), id);
  // What a policy says of the whole catalog, or of itself, lies in no package.
  const isInside = (location: Location | undefined): boolean =>
    location !== undefined && location.file !== id && isWithin(location.file, id);
  // A change can clash with a package that it does not touch, and the clash may be reported there.
  const findings = whole.findings.filter(
    ({ check, location }) =>
      !touched ||
      check === duplicate.id ||
      !isInside(location) ||
      touched.some((path) => isWithin(location?.file ?? path, path)),
  );
  const skipped = whole.skipped.filter(
    ({ location }) => !touched || !isInside(location) || touched.some((path) => isWithin(location?.file ?? path, path)),
  );
  return applyWaivers(
    { ...whole, findings, skipped },
    (file = id) => waivers.find(({ path }) => isWithin(file, path))?.waived ?? [],
  );
}
