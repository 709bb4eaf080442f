import { boolean, each, embedded, int32, int64, list, string, stringMap, strings, struct } from "../../schema/shape.js";
import { fieldRef, optionalReference, resourceFieldRef } from "./container.js";
import { labelSelector, named, objectMeta, quantities, quantity } from "./meta.js";

const keyItems = list(struct({ ...each(string, "key", "path"), mode: int32 }));
const downwardItems = list(struct({ path: string, mode: int32, fieldRef, resourceFieldRef }));

const projection = struct({
  ...each(struct({ ...optionalReference, items: keyItems }), "configMap", "secret"),
  downwardAPI: struct({ items: downwardItems }),
  serviceAccountToken: struct({ ...each(string, "audience", "path"), expirationSeconds: int64 }),
  clusterTrustBundle: struct({ ...each(string, "name", "signerName", "path"), labelSelector, optional: boolean }),
  podCertificate: struct({
    ...each(string, "signerName", "keyType", "keyPath", "certificateChainPath", "credentialBundlePath"),
    maxExpirationSeconds: int32,
    userAnnotations: stringMap,
  }),
});

const claimSpec = struct({
  ...each(string, "storageClassName", "volumeAttributesClassName", "volumeMode", "volumeName"),
  accessModes: strings,
  selector: labelSelector,
  resources: struct(each(quantities, "requests", "limits")),
  dataSource: struct(each(string, "apiGroup", "kind", "name")),
  dataSourceRef: struct(each(string, "apiGroup", "kind", "name", "namespace")),
});

const disk = { fsType: string, readOnly: boolean };
const diskWithSecret = { ...disk, secretRef: named };

const commonSources = {
  configMap: struct({ ...optionalReference, items: keyItems, defaultMode: int32 }),
  secret: struct({ secretName: string, optional: boolean, items: keyItems, defaultMode: int32 }),
  downwardAPI: struct({ items: downwardItems, defaultMode: int32 }),
  projected: struct({ sources: list(projection), defaultMode: int32 }),
  emptyDir: struct({ medium: string, sizeLimit: quantity }),
  hostPath: struct(each(string, "path", "type")),
  image: struct(each(string, "reference", "pullPolicy")),
  persistentVolumeClaim: struct({ claimName: string, readOnly: boolean }),
  ephemeral: struct({ volumeClaimTemplate: struct({ metadata: objectMeta, spec: claimSpec }) }),
  csi: struct({ ...disk, driver: string, volumeAttributes: stringMap, nodePublishSecretRef: named }),
  nfs: struct({ ...each(string, "server", "path"), readOnly: boolean }),
};

const inTreeDrivers = {
  awsElasticBlockStore: struct({ ...disk, volumeID: string, partition: int32 }),
  azureDisk: struct({ ...disk, ...each(string, "diskName", "diskURI", "cachingMode", "kind") }),
  azureFile: struct({ ...each(string, "secretName", "shareName"), readOnly: boolean }),
  cephfs: struct({
    ...each(string, "path", "user", "secretFile"),
    monitors: strings,
    readOnly: boolean,
    secretRef: named,
  }),
  cinder: struct({ ...diskWithSecret, volumeID: string }),
  fc: struct({ ...disk, ...each(strings, "targetWWNs", "wwids"), lun: int32 }),
  flexVolume: struct({ ...diskWithSecret, driver: string, options: stringMap }),
  flocker: struct(each(string, "datasetName", "datasetUUID")),
  gcePersistentDisk: struct({ ...disk, pdName: string, partition: int32 }),
  gitRepo: struct(each(string, "repository", "revision", "directory")),
  glusterfs: struct({ ...each(string, "endpoints", "path"), readOnly: boolean }),
  iscsi: struct({
    ...diskWithSecret,
    ...each(string, "targetPortal", "iqn", "iscsiInterface", "initiatorName"),
    ...each(boolean, "chapAuthDiscovery", "chapAuthSession"),
    portals: strings,
    lun: int32,
  }),
  photonPersistentDisk: struct(each(string, "pdID", "fsType")),
  portworxVolume: struct({ ...disk, volumeID: string }),
  quobyte: struct({ ...each(string, "registry", "volume", "user", "group", "tenant"), readOnly: boolean }),
  rbd: struct({ ...diskWithSecret, ...each(string, "image", "pool", "user", "keyring"), monitors: strings }),
  scaleIO: struct({
    ...diskWithSecret,
    ...each(string, "gateway", "system", "protectionDomain", "storagePool", "storageMode", "volumeName"),
    sslEnabled: boolean,
  }),
  storageos: struct({ ...diskWithSecret, ...each(string, "volumeName", "volumeNamespace") }),
  vsphereVolume: struct(each(string, "volumePath", "fsType", "storagePolicyID", "storagePolicyName")),
};

export const volume = struct({ name: string, ...embedded({ ...commonSources, ...inTreeDrivers }) });
