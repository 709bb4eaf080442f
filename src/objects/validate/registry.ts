import type { TypeRef } from "../target.js";
import { CRD_RULES } from "./crd/rules.js";
import type { KindRules, RulesByKind } from "./kind-rules.js";
import { OTHER_KINDS } from "./other-kinds.js";
import { POD, POD_TEMPLATE } from "./pod/pod.js";
import { PATH_SEGMENT } from "./text-rules.js";
import { CONTROLLER_REVISION, DAEMON_SET, DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER } from "./workloads/apps.js";
import { CRON_JOB } from "./workloads/cron-job.js";
import { JOB } from "./workloads/job.js";
import { STATEFUL_SET } from "./workloads/stateful-set.js";

const RULES: RulesByKind = {
  "v1 Pod": POD,
  "v1 PodTemplate": POD_TEMPLATE,
  "v1 ReplicationController": REPLICATION_CONTROLLER,
  "apps/v1 ControllerRevision": CONTROLLER_REVISION,
  "apps/v1 DaemonSet": DAEMON_SET,
  "apps/v1 Deployment": DEPLOYMENT,
  "apps/v1 ReplicaSet": REPLICA_SET,
  "apps/v1 StatefulSet": STATEFUL_SET,
  "batch/v1 CronJob": CRON_JOB,
  "batch/v1beta1 CronJob": CRON_JOB,
  "batch/v1 Job": JOB,
  ...OTHER_KINDS,
  "apiextensions.k8s.io/v1 CustomResourceDefinition": CRD_RULES,
};

/** What the server asks of every kind. */
const ANY_KIND: KindRules = {
  name: PATH_SEGMENT,
  allowsBareFinalizers: true,
  open: () => [{ path: ["kind"], reason: "has rules of its own, and only its fields and metadata were validated" }],
};

export function rulesOf({ apiVersion, kind }: TypeRef): KindRules {
  return RULES[`${apiVersion} ${kind}`] ?? ANY_KIND;
}
