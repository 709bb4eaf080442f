import { AUTOSCALER, AUTOSCALER_V1, AUTOSCALER_V2BETA1 } from "./autoscaling.js";
import { SIGNING_REQUEST_KIND, TRUST_BUNDLE } from "./certificates.js";
import { CONFIG_MAP, SECRET } from "./core/data.js";
import { BETA_EVENT, CORE_EVENT, EVENT } from "./core/event.js";
import { LIMIT_RANGE } from "./core/limit-range.js";
import { NAMESPACE } from "./core/namespace.js";
import { NODE } from "./core/node.js";
import { RESOURCE_QUOTA } from "./core/resource-quota.js";
import { DEVICE_CLASS, RESOURCE_CLAIM, RESOURCE_CLAIM_TEMPLATE } from "./devices/claims.js";
import { DEVICE_TAINT_RULE, RESOURCE_SLICE } from "./devices/slices.js";
import {
  MUTATING_POLICY,
  MUTATING_POLICY_BINDING,
  VALIDATING_POLICY,
  VALIDATING_POLICY_BINDING,
} from "./extensions/admission-policies.js";
import { API_SERVICE } from "./extensions/api-service.js";
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from "./extensions/webhooks.js";
import { FLOW_SCHEMA, PRIORITY_LEVEL } from "./flow-control.js";
import type { KindRules, RulesByKind } from "./kind-rules.js";
import { ENDPOINT_SLICE, ENDPOINTS } from "./network/endpoints.js";
import { INGRESS, INGRESS_CLASS } from "./network/ingress.js";
import { IP_ADDRESS_KIND, SERVICE_CIDR } from "./network/ip-allocation.js";
import { NETWORK_POLICY } from "./network/network-policy.js";
import { SERVICE } from "./network/service.js";
import { POD_SECURITY_POLICY } from "./pod-security-policy.js";
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from "./rbac.js";
import { DISRUPTION_BUDGET, LEASE, PRIORITY_CLASS, RUNTIME_CLASS } from "./scheduling.js";
import { CLAIM } from "./storage/claim.js";
import { STORAGE_CLASS, VOLUME_ATTRIBUTES_CLASS } from "./storage/classes.js";
import { CSI_DRIVER, CSI_NODE, CSI_STORAGE_CAPACITY, VOLUME_ATTACHMENT } from "./storage/csi.js";
import { PERSISTENT_VOLUME } from "./storage/persistent-volume.js";

/** The table of fields says which of the versions has which kind, and in which releases. */
function inGroup(group: string, versions: readonly string[], kinds: Record<string, KindRules>): RulesByKind {
  const apiVersions = versions.map((version) => (group === "" ? version : `${group}/${version}`));
  return Object.fromEntries(
    apiVersions.flatMap((apiVersion) => Object.entries(kinds).map(([kind, rules]) => [`${apiVersion} ${kind}`, rules])),
  );
}

const V1 = ["v1"];
const V1_AND_BETA = ["v1", "v1beta1"];

/** Every built-in kind but Pods, workloads and CRDs. */
export const OTHER_KINDS: RulesByKind = {
  ...inGroup("", V1, {
    ConfigMap: CONFIG_MAP,
    Endpoints: ENDPOINTS,
    Event: CORE_EVENT,
    LimitRange: LIMIT_RANGE,
    Namespace: NAMESPACE,
    Node: NODE,
    PersistentVolume: PERSISTENT_VOLUME,
    PersistentVolumeClaim: CLAIM,
    ResourceQuota: RESOURCE_QUOTA,
    Secret: SECRET,
    Service: SERVICE,
    ServiceAccount: {},
  }),
  ...inGroup("admissionregistration.k8s.io", V1_AND_BETA, {
    MutatingAdmissionPolicy: MUTATING_POLICY,
    MutatingAdmissionPolicyBinding: MUTATING_POLICY_BINDING,
    MutatingWebhookConfiguration: MUTATING_WEBHOOKS,
    ValidatingAdmissionPolicy: VALIDATING_POLICY,
    ValidatingAdmissionPolicyBinding: VALIDATING_POLICY_BINDING,
    ValidatingWebhookConfiguration: VALIDATING_WEBHOOKS,
  }),
  ...inGroup("admissionregistration.k8s.io", ["v1alpha1"], {
    MutatingAdmissionPolicy: MUTATING_POLICY,
    MutatingAdmissionPolicyBinding: MUTATING_POLICY_BINDING,
  }),
  ...inGroup("apiregistration.k8s.io", V1, { APIService: API_SERVICE }),
  ...inGroup("autoscaling", V1, { HorizontalPodAutoscaler: AUTOSCALER_V1 }),
  ...inGroup("autoscaling", ["v2beta1"], { HorizontalPodAutoscaler: AUTOSCALER_V2BETA1 }),
  ...inGroup("autoscaling", ["v2", "v2beta2"], { HorizontalPodAutoscaler: AUTOSCALER }),
  ...inGroup("certificates.k8s.io", V1_AND_BETA, {
    CertificateSigningRequest: SIGNING_REQUEST_KIND,
    ClusterTrustBundle: TRUST_BUNDLE,
  }),
  ...inGroup("certificates.k8s.io", ["v1alpha1"], { ClusterTrustBundle: TRUST_BUNDLE }),
  ...inGroup("coordination.k8s.io", V1, { Lease: LEASE }),
  ...inGroup("discovery.k8s.io", V1_AND_BETA, { EndpointSlice: ENDPOINT_SLICE }),
  ...inGroup("events.k8s.io", V1, { Event: EVENT }),
  ...inGroup("events.k8s.io", ["v1beta1"], { Event: BETA_EVENT }),
  ...inGroup("flowcontrol.apiserver.k8s.io", [...V1_AND_BETA, "v1beta2", "v1beta3"], {
    FlowSchema: FLOW_SCHEMA,
    PriorityLevelConfiguration: PRIORITY_LEVEL,
  }),
  ...inGroup("networking.k8s.io", V1_AND_BETA, { IPAddress: IP_ADDRESS_KIND, ServiceCIDR: SERVICE_CIDR }),
  ...inGroup("networking.k8s.io", V1, { Ingress: INGRESS, IngressClass: INGRESS_CLASS, NetworkPolicy: NETWORK_POLICY }),
  ...inGroup("node.k8s.io", V1_AND_BETA, { RuntimeClass: RUNTIME_CLASS }),
  ...inGroup("policy", V1_AND_BETA, { PodDisruptionBudget: DISRUPTION_BUDGET, PodSecurityPolicy: POD_SECURITY_POLICY }),
  ...inGroup("rbac.authorization.k8s.io", V1, {
    ClusterRole: CLUSTER_ROLE,
    ClusterRoleBinding: CLUSTER_ROLE_BINDING,
    Role: ROLE,
    RoleBinding: ROLE_BINDING,
  }),
  ...inGroup("resource.k8s.io", [...V1_AND_BETA, "v1beta2"], {
    DeviceClass: DEVICE_CLASS,
    DeviceTaintRule: DEVICE_TAINT_RULE,
    ResourceClaim: RESOURCE_CLAIM,
    ResourceClaimTemplate: RESOURCE_CLAIM_TEMPLATE,
    ResourceSlice: RESOURCE_SLICE,
  }),
  ...inGroup("scheduling.k8s.io", V1, { PriorityClass: PRIORITY_CLASS }),
  ...inGroup("storage.k8s.io", V1_AND_BETA, {
    CSIDriver: CSI_DRIVER,
    CSINode: CSI_NODE,
    CSIStorageCapacity: CSI_STORAGE_CAPACITY,
    StorageClass: STORAGE_CLASS,
    VolumeAttachment: VOLUME_ATTACHMENT,
    VolumeAttributesClass: VOLUME_ATTRIBUTES_CLASS,
  }),
  ...inGroup("storage.k8s.io", ["v1alpha1"], { VolumeAttributesClass: VOLUME_ATTRIBUTES_CLASS }),
};
