import { listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import type { Controller } from "../../gitops/application.js";
import type { SourceUse } from "../../gitops/repository.js";
import { groupKindOf } from "../../k8s/resource.js";
import { applicationRules } from "../applications.js";
import { deliverSet } from "./application-set.js";
import { deliverApplication } from "./application.js";
import { fixedStartOf } from "./globs.js";
import { sourcesOf, usesOfSources } from "./sources.js";

const [APPLICATION, APPLICATION_SET] = ["Application.argoproj.io", "ApplicationSet.argoproj.io"];

const controller: Controller = {
  helmCharts: "told-apis",
  isApplication: ({ ref }) => [APPLICATION, APPLICATION_SET].includes(groupKindOf(ref)),
  usesOf({ value, ref }) {
    const spec = valueAt(value, "spec");
    const own = groupKindOf(ref) === APPLICATION ? spec : valueAt(spec, "template", "spec");
    return [
      ...usesOfSources(sourcesOf(own).map(({ source }) => source)),
      ...listAt(spec, "generators").flatMap(usesOfGenerator),
    ];
  },
  deliver: (application, context) =>
    (groupKindOf(application.declaration.ref) === APPLICATION ? deliverApplication : deliverSet)(application, context),
};

function usesOfGenerator(generator: Value): SourceUse[] {
  const git = valueAt(generator, "git");
  const patterns = [...listAt(git, "directories"), ...listAt(git, "files")].filter(
    (one) => valueAt(one, "exclude") !== true,
  );
  return [
    ...patterns.map((one) => ({
      address: stringAt(git, "repoURL"),
      branch: stringAt(git, "revision"),
      path: fixedStartOf(stringAt(one, "path")),
      isSearched: true,
    })),
    ...listAt(generator, "matrix", "generators").flatMap(usesOfGenerator),
  ];
}

export const argoRules = applicationRules("argo", controller);
