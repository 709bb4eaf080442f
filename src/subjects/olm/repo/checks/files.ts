import { defineCheck } from "../../../../core/check.js";
import type { Submission } from "../operator.js";

export const networkPolicy = defineCheck({
  id: "catalog/network-policy",
  severity: "error",
  summary: "The bundle holds a NetworkPolicy.",
  why: "OLM on older OpenShift versions cannot install that kind, so these catalogs refuse it.",
  remedy: "Take it out of the bundle, and let the operator create it.",
  *run({ manifests: { networkPolicies, unreadable } }: Submission) {
    for (const policy of networkPolicies) yield { message: `the bundle holds ${policy.title}`, at: policy.at("kind") };
    for (const { file, error } of unreadable)
      yield { cause: "failed", reason: `${file} cannot be read: ${error.message}`, at: error.placeIn(file) };
  },
});

export const csvUnreadable = defineCheck({
  id: "catalog/csv-unreadable",
  severity: "error",
  summary: "The pipeline cannot find or read the bundle's CSV.",
  why: "Unlike OLM, it knows the CSV by its file name, and wants one document there.",
  remedy: "Keep the CSV, and nothing else, in manifests/NAME.clusterserviceversion.yaml.",
  *run({
    listing: {
      csv: { file, error },
    },
  }: Submission) {
    if (error) yield { message: `the pipeline finds no CSV here: ${error.message}`, at: error.placeIn(file) };
  },
});
