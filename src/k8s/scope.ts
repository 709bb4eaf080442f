import type { ObjectRef } from "../core/finding.js";
import { isBuiltIn } from "./resource.js";

const CLUSTER_WIDE = new Set(
  `APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle ComponentStatus
  CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress IngressClass MutatingAdmissionPolicy
  MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PodSecurityPolicy PriorityClass
  PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass StorageVersion StorageVersionMigration
  ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment
  VolumeAttributesClass`.split(/\s+/),
);

/** For when no cluster can be asked. Undefined for a custom kind. */
export function isNamespacedByName(ref: Pick<ObjectRef, "apiVersion" | "kind">): boolean | undefined {
  return isBuiltIn(ref) ? !CLUSTER_WIDE.has(ref.kind) : undefined;
}
