import { basename, join, resolve } from "node:path";
import { groupBy } from "../core/collections.js";
import type { Judgement } from "../core/report.js";
import { childPath, listFolder } from "../input/files.js";
import { diskFolder } from "../input/folder.js";
import { compileWaivers, NO_CONFIG, readRepoConfig } from "../subjects/olm/repo/config.js";
import type { RepoConfig } from "../subjects/olm/repo/config.js";
import { catalogVersionAbove, isInOperators } from "../subjects/olm/repo/layout.js";
import { isWaivable } from "../subjects/olm/repo/waivers.js";
import { parseOpenShiftVersion } from "../version/openshift.js";
import type { Found } from "./discovery/found.js";
import { stoppedBy } from "./job.js";
import type { CatalogJob, OperatorJob } from "./job.js";

interface Repository {
  config: RepoConfig;
  waivedFor: (operator: string) => string[];
}

const NO_REPOSITORY: Repository = { config: NO_CONFIG, waivedFor: () => [] };

export interface RepositoryJobs {
  jobs: (OperatorJob | CatalogJob)[];
  /** For each repository whose config.yaml cannot be read. Its operators are judged without it, and it is no go. */
  failures: Judgement[];
}

/** Makes the jobs for operators and catalogs, each with what its repository's config.yaml says about it. */
export function repositoryJobs(found: readonly Found[]): RepositoryJobs {
  const failures: Judgement[] = [];
  const repositories = new Map<string, Repository>();

  function repositoryAt(root: string): Repository {
    const repository = repositories.get(resolve(root)) ?? readRepository(root, failures);
    repositories.set(resolve(root), repository);
    return repository;
  }

  const jobs: RepositoryJobs["jobs"] = [];
  const operators = found.flatMap((content) =>
    content.operators.map((operator) => ({ ...operator, given: content.path })),
  );
  for (const [absolute, mentions] of groupBy(operators, ({ path }) => resolve(path))) {
    const whole = mentions.find(({ only }) => only === undefined);
    const { path: id, layout } = whole ?? mentions[0];
    const name = basename(absolute);
    const bundles = Object.fromEntries([
      ...(whole ? layout.bundles.map((bundle) => [bundle, childPath(id, bundle)] as const) : []),
      ...mentions.flatMap(({ only, given }) => (only === undefined ? [] : [[only, given] as const])),
    ]);
    const { config, waivedFor } = isInOperators(id) ? repositoryAt(join(id, "../..")) : NO_REPOSITORY;
    jobs.push({
      kind: "operator",
      id,
      name,
      layout,
      selection: { bundles, allChannels: whole !== undefined },
      config,
      waived: waivedFor(name),
    });
  }

  for (const { path: id, isFile } of found.flatMap(({ catalogs }) => catalogs)) {
    const { folder: version = id, depth = -1 } = catalogVersionAbove(id) ?? {};
    const { config, waivedFor } = depth < 0 ? NO_REPOSITORY : repositoryAt(join(version, "../.."));
    const packages =
      depth === 0
        ? listFolder(id).map(({ name }) => ({ name, path: childPath(id, name) }))
        : [{ name: basename(resolve(id, depth === 2 ? ".." : ".")), path: id }];
    jobs.push({
      kind: "catalog",
      id,
      isFile,
      catalogVersion: (depth >= 0 && parseOpenShiftVersion(basename(resolve(version)))) || null,
      config,
      waivers: packages
        .map(({ name, path }) => ({ path, waived: waivedFor(name) }))
        .filter(({ waived }) => waived.length > 0),
    });
  }
  return { jobs, failures };
}

function readRepository(root: string, failures: Judgement[]): Repository {
  let config: RepoConfig;
  try {
    config = readRepoConfig(diskFolder(root));
  } catch (error) {
    failures.push(stoppedBy(error, { id: childPath(root, "config.yaml"), kind: "repository" }));
    return NO_REPOSITORY;
  }
  return { config, waivedFor: compileWaivers(config.waivers.filter(({ test }) => isWaivable(test))) };
}
