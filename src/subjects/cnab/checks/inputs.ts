import type { CheckInfo, Reported } from "../../../core/check.js";

// What can be wrong with the values that a run is given.

export const UNKNOWN: Record<"parameter" | "credential", Reported> = {
  parameter: {
    id: "cnab/parameter-unknown",
    severity: "error",
    summary: "A parameter was given that the bundle does not have.",
    why: "A slip in its name would leave the real one at its default.",
    remedy: "Correct the name.",
  },
  credential: {
    id: "cnab/credential-unknown",
    severity: "error",
    summary: "A credential was named that the bundle does not have.",
    why: "It would not reach the image.",
    remedy: "Correct the name.",
  },
};

export const MISSING: Record<"parameter" | "credential", Reported> = {
  parameter: {
    id: "cnab/parameter-missing",
    severity: "error",
    summary: "A required parameter has no value.",
    why: "The bundle says that it cannot work without.",
    remedy: "Pass --param NAME=VALUE, or --param-from NAME=env:VARIABLE for a secret.",
  },
  credential: {
    id: "cnab/credential-missing",
    severity: "error",
    summary: "A required credential was not given.",
    why: "Credentials are never stored, so each action needs them anew.",
    remedy: "Pass --cred NAME=env:VARIABLE or --cred NAME=file:PATH.",
  },
};

export const parameterInvalid: Reported = {
  id: "cnab/parameter-invalid",
  severity: "error",
  summary: "A value does not fit its definition, or cannot be handed to a container.",
  why: "The bundle would get something that it says it cannot take.",
  remedy: "Give a value that fits. A large or binary one needs a path as its destination.",
};

export const parameterReadOnly: Reported = {
  id: "cnab/parameter-read-only",
  severity: "warning",
  summary: "A parameter that is fixed at install would have changed.",
  why: "It keeps its old value.",
  remedy: "To change it, uninstall and install again.",
};

export const parametersIgnored: Reported = {
  id: "cnab/parameters-ignored",
  severity: "warning",
  summary: "Parameters were given to a bundle whose manifest is a fixed artifact.",
  why: "None of the bundle's code runs, so they have no effect.",
  remedy: "Use --kustomize instead.",
};

export const INPUT_CHECKS: readonly CheckInfo[] = [
  ...Object.values(UNKNOWN),
  ...Object.values(MISSING),
  parameterInvalid,
  parameterReadOnly,
  parametersIgnored,
];
