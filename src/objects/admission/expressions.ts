import { CelProgram, CelSyntaxError, compileCel } from "../../cel/cel.js";
import { BOOL, DYN, formatType, INT, listOf, mapOf, objectType, objectWith, STRING } from "../../cel/types.js";
import { typeNamed } from "../../cel/types.js";
import type { CelType } from "../../cel/types.js";
import { once } from "../../core/collections.js";

const strings = (...names: string[]): Record<string, CelType> =>
  Object.fromEntries(names.map((name) => [name, STRING]));

/** What the API server declares for every expression of an admission policy or a webhook. */
const requestVariables = once(() => {
  const kind = objectWith(strings("group", "version", "kind"));
  const resource = objectWith(strings("group", "version", "resource"));
  const userInfo = objectWith({
    ...strings("username", "uid"),
    groups: listOf(STRING),
    extra: mapOf(STRING, listOf(STRING)),
  });
  const request = objectWith({
    ...strings("subResource", "requestSubResource", "name", "namespace", "operation"),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    userInfo,
    dryRun: BOOL,
    options: DYN,
  });
  const time = typeNamed("timestamp");
  const metadata = objectWith({
    ...strings("name", "generateName", "namespace", "UID", "resourceVersion"),
    labels: mapOf(STRING, STRING),
    annotations: mapOf(STRING, STRING),
    creationTimestamp: time,
    deletionTimestamp: time,
    deletionGracePeriodSeconds: INT,
    generation: INT,
    finalizers: listOf(STRING),
  });
  const condition = objectWith({ ...strings("status", "type", "message", "reason"), lastTransitionTime: time });
  const namespaceObject = objectWith({
    metadata,
    spec: objectWith({ finalizers: listOf(STRING) }),
    status: objectWith({ conditions: listOf(condition), phase: STRING }),
  });
  return { object: DYN, oldObject: DYN, request, namespaceObject };
});

const AUTHORIZER: CelType = {
  ...typeNamed("authorizer"),
  fieldType: (name) => (name === "requestResource" ? typeNamed("resourceCheck") : undefined),
};

const RESULT_KINDS = {
  bool: ["bool"],
  "bool-or-dyn": ["bool", "dyn"],
  string: ["string"],
  "string-or-null": ["string", "null_type"],
  object: ["Object"],
  patches: ["list<JSONPatch>"],
  any: [],
};
const PLAIN_KINDS = new Set(["bool", "int", "uint", "double", "string", "bytes", "duration", "timestamp", "null_type"]);

/** A variable keeps its type only as far as that is made of the plain ones. */
function asVariableType(type: CelType): CelType {
  if (type.kind === "list" || type.kind === "map") return typeNamed(type.kind, ...type.parameters.map(asVariableType));
  return PLAIN_KINDS.has(type.kind) ? type : DYN;
}

/** Compiles the expressions of one policy, each of which sees the variables that were added before it. */
export class PolicyExpressions {
  readonly #variables = new Map<string, CelType>();

  constructor(private readonly policy: { hasParams: boolean; kubeMinor?: number }) {}

  addVariable(name: string, source: string): CelProgram | CelSyntaxError {
    const program = this.compile(source, "any");
    this.#variables.set(name, program instanceof CelProgram ? asVariableType(program.type) : DYN);
    return program;
  }

  compile(
    source: string,
    returns: keyof typeof RESULT_KINDS,
    { hasAuthorizer = true, hasVariables = true } = {},
  ): CelProgram | CelSyntaxError {
    const variables = {
      ...requestVariables(),
      ...(this.policy.hasParams && { params: DYN }),
      ...(hasAuthorizer && { authorizer: AUTHORIZER }),
      ...(hasVariables && { variables: objectType((name) => this.#variables.get(name)) }),
    };
    const hasPatchTypes = returns === "object" || returns === "patches";
    const program = compileCel(source, { variables, kubeMinor: this.policy.kubeMinor, hasPatchTypes });
    const kinds: readonly string[] = RESULT_KINDS[returns];
    if (program instanceof CelSyntaxError || kinds.length === 0 || kinds.includes(formatType(program.type)))
      return program;
    return new CelSyntaxError(`it must give a ${kinds.join(" or ")}, but its type is ${formatType(program.type)}`);
  }
}
