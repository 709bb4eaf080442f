import { boolean, each, embedded, int32, int64, list, string, stringMap, strings, struct } from "../../schema/shape.js";
import { containerFields, resources, securitySettings } from "./container.js";
import {
  intOrString,
  labelSelector,
  named,
  nameValuePairs,
  objectMeta,
  quantities,
  selectorRequirements,
} from "./meta.js";
import { volume } from "./volume.js";

const nodeTerm = struct(each(selectorRequirements, "matchExpressions", "matchFields"));

const podTerm = struct({
  ...each(labelSelector, "labelSelector", "namespaceSelector"),
  ...each(strings, "namespaces", "matchLabelKeys", "mismatchLabelKeys"),
  topologyKey: string,
});

const podAffinity = struct({
  requiredDuringSchedulingIgnoredDuringExecution: list(podTerm),
  preferredDuringSchedulingIgnoredDuringExecution: list(struct({ weight: int32, podAffinityTerm: podTerm })),
});

const scheduling = {
  ...each(string, "nodeName", "schedulerName", "priorityClassName", "preemptionPolicy"),
  priority: int32,
  nodeSelector: stringMap,
  schedulingGates: list(named),
  schedulingGroup: struct({ podGroupName: string }),
  affinity: struct({
    podAffinity,
    podAntiAffinity: podAffinity,
    nodeAffinity: struct({
      requiredDuringSchedulingIgnoredDuringExecution: struct({ nodeSelectorTerms: list(nodeTerm) }),
      preferredDuringSchedulingIgnoredDuringExecution: list(struct({ weight: int32, preference: nodeTerm })),
    }),
  }),
  tolerations: list(struct({ ...each(string, "key", "operator", "value", "effect"), tolerationSeconds: int64 })),
  topologySpreadConstraints: list(
    struct({
      ...each(string, "topologyKey", "whenUnsatisfiable", "nodeAffinityPolicy", "nodeTaintsPolicy"),
      ...each(int32, "maxSkew", "minDomains"),
      labelSelector,
      matchLabelKeys: strings,
    }),
  ),
};

const networking = {
  ...each(string, "hostname", "hostnameOverride", "subdomain", "dnsPolicy"),
  ...each(boolean, "hostNetwork", "setHostnameAsFQDN", "enableServiceLinks"),
  hostAliases: list(struct({ ip: string, hostnames: strings })),
  dnsConfig: struct({ ...each(strings, "nameservers", "searches"), options: nameValuePairs }),
};

const podSpec = struct({
  ...scheduling,
  ...networking,
  ...each(list(struct(containerFields)), "containers", "initContainers"),
  ...each(string, "serviceAccountName", "serviceAccount", "restartPolicy", "runtimeClassName"),
  ...each(boolean, "automountServiceAccountToken", "hostIPC", "hostPID", "hostUsers", "shareProcessNamespace"),
  ...each(int64, "activeDeadlineSeconds", "terminationGracePeriodSeconds"),
  ephemeralContainers: list(struct({ ...embedded(containerFields), targetContainerName: string })),
  volumes: list(volume),
  resources,
  overhead: quantities,
  os: named,
  imagePullSecrets: list(named),
  readinessGates: list(struct({ conditionType: string })),
  resourceClaims: list(struct(each(string, "name", "resourceClaimName", "resourceClaimTemplateName"))),
  securityContext: struct({
    ...securitySettings,
    ...each(string, "fsGroupChangePolicy", "seLinuxChangePolicy", "supplementalGroupsPolicy"),
    fsGroup: int64,
    supplementalGroups: list(int64),
    sysctls: nameValuePairs,
  }),
});

export const deploymentSpec = struct({
  ...each(int32, "replicas", "minReadySeconds", "progressDeadlineSeconds", "revisionHistoryLimit"),
  paused: boolean,
  selector: labelSelector,
  strategy: struct({ type: string, rollingUpdate: struct(each(intOrString, "maxSurge", "maxUnavailable")) }),
  template: struct({ metadata: objectMeta, spec: podSpec }),
});
