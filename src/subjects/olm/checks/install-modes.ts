import { defineCheck } from "../../../core/check.js";
import { repeats } from "../../../core/collections.js";
import { quote } from "../../../core/words.js";
import type { Bundle } from "../bundle.js";
import { located } from "../csv.js";

export const installModesMissing = defineCheck({
  id: "olm/install-modes-missing",
  severity: "error",
  summary: "The CSV lists no install modes.",
  why: "OLM installs an operator only into an OperatorGroup whose scope it supports.",
  remedy:
    "List OwnNamespace, SingleNamespace, MultiNamespace and AllNamespaces in spec.installModes, each with `supported`.",
  *run({ csv }: Bundle) {
    if (!csv.value.spec?.installModes?.length)
      yield { message: "spec.installModes is absent or empty", at: csv.at("spec", "installModes") };
  },
});

export const installModesNoneSupported = defineCheck({
  id: "olm/install-modes-none-supported",
  severity: "error",
  summary: "No install mode is supported.",
  why: "The operator fits no OperatorGroup, so it cannot be installed anywhere.",
  remedy: "Set `supported: true` on at least one mode.",
  *run({ csv }: Bundle) {
    const modes = csv.value.spec?.installModes ?? [];
    if (modes.length === 0 || modes.some(({ supported }) => supported)) return;
    yield { message: "none of the install modes is supported", at: csv.at("spec", "installModes") };
  },
});

export const conversionNeedsAllNamespaces = defineCheck({
  id: "olm/conversion-needs-all-namespaces",
  severity: "error",
  summary: "The CSV has a conversion webhook, but is not limited to AllNamespaces.",
  why: "A CRD has one conversion webhook for the whole cluster, so OLM allows only one install of the operator.",
  remedy: "Support AllNamespaces and no other mode.",
  *run({ csv }: Bundle) {
    const { installModes = [], webhookdefinitions = [] } = csv.value.spec ?? {};
    if (!webhookdefinitions.some(({ conversionCRDs }) => conversionCRDs?.length)) return;
    const index = installModes.findIndex(({ type, supported = false }) => supported !== (type === "AllNamespaces"));
    const mode = installModes[index];
    if (!mode) return;
    yield {
      message: `the CSV has a conversion webhook, but ${mode.type} is ${mode.supported ? "supported" : "not supported"}`,
      at: csv.at("spec", "installModes", index, "supported"),
    };
  },
});

export const installModeDuplicate = defineCheck({
  id: "olm/install-mode-duplicate",
  severity: "error",
  summary: "An install mode is listed twice.",
  why: "OLM fails the CSV at install time.",
  remedy: "Keep one entry for each mode.",
  *run({ csv }: Bundle) {
    const modes = located(csv.value.spec?.installModes, "spec", "installModes");
    for (const { value, path } of repeats(modes, (mode) => mode.value.type ?? "")) {
      yield { message: `the install mode ${quote(value.type ?? "")} is listed twice`, at: csv.at(...path, "type") };
    }
  },
});
