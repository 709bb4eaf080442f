import { SECRET } from "../fuzz.js";
import { mutate } from "../mutate.js";

// The forms in which other programs refuse something. VALUE stands where they quote a value.

export const HELM_REFUSALS = [
  'template: echo/templates/web.yaml:6:22: executing "echo/templates/web.yaml" at <.Values.size>: error calling int: invalid value VALUE',
  "execution error at (echo/templates/web.yaml:6:15): VALUE is too short",
  'parse error at (echo/templates/web.yaml:4): function "VALUE" not defined',
  "YAML parse error on echo/templates/web.yaml: error converting YAML to JSON: yaml: line 5: unknown anchor 'VALUE' referenced",
  "values don't meet the specifications of the schema(s) in the following chart(s):\necho:\n- at '/size': 'VALUE' does not match pattern '^a'\n- image.tag: Invalid type. Expected: string, given: integer",
  "chart requires kubeVersion: >=1.99.0 which is incompatible with Kubernetes v1.34.0",
  'validation: chart.metadata.version "VALUE" is invalid',
  'template: set/templates/_texts.tpl:2:20: executing "text0" at <.name>: wrong type for value; got VALUE',
];

export const KUSTOMIZE_REFUSALS = [
  "accumulating resources: accumulation err='accumulating resources from 'web.yaml': MalformedYAMLError: yaml: line 3: VALUE': must build at directory: 'web.yaml': file is not directory",
  "accumulating resources: recursed accumulation of path '../web': may not add resource with an already registered id: Deployment.v1.apps/web.[noNs]",
  'no matches for Id Deployment.v1.apps/web.shop; failed to find unique target for patch Deployment.v1.apps/web.shop from [patch: "VALUE"]',
  "trouble configuring builtin PatchTransformer with config: `patch: VALUE`: unable to parse SM or JSON patch",
  'loading KV pairs: env source files: [closed.env]: "VALUE" is not a valid key name',
  "nothing selected by ConfigMap.[noVer].[noGrp]/open.[noNs]",
  'add operation does not apply: doc is missing path: "/spec/replicas": missing value',
  "var '{A Service.v1.[noGrp] {metadata.name}}' cannot be mapped to a field in the set of known resources",
];

export const HELMFILE_REFUSALS = [
  'error calling tpl: template: stringTemplate:1:9: executing "stringTemplate" at <fail>: error calling fail: VALUE',
];

/**
 * Either the wording is damaged, or the value holds the secret among other characters. Both at once could put it where
 * a program prints only the name of a function or a field, which is shown.
 */
export function refusalOf(random, forms: readonly string[]): string {
  if (random.below(2) === 0) return mutate(random, forms);
  const pieces = [" ", ": ", "\n", '"', "`", ".yaml", ":1:2", "/templates/", "line 1", "is invalid"];
  const value = mutate(random, [SECRET, btoa(SECRET), `a.${SECRET} ${SECRET}`], pieces);
  return random.pick(forms).replaceAll("VALUE", () => value);
}
