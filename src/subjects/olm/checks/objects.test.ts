import { ANNOTATIONS, CRD, CSV, describeCheck } from "../../../../test/support/bundle.js";

const service = (b, metadata) => b.add("v1", "Service", { metadata: { name: "extra", ...metadata } });
const owner = { apiVersion: "v1", kind: "Pod", name: "a", uid: "1", controller: true };

describeCheck("olm/kind-unsupported", {
  fires: [
    [(b) => b.add("apps/v1", "Deployment", { metadata: { namespace: "a" } }), "the kind Deployment", "kind"],
    [(b) => (b.files["manifests/a.yaml"] = "# nothing"), "holds no object", ""],
    [(b) => b.edit(CRD, (text) => `# licence\n---\n${text}`), "only the first document", "", "owned-crd-missing"],
  ],
  silent: [(b) => b.add("networking.k8s.io/v1", "NetworkPolicy")],
});

describeCheck("olm/object-namespace-set", {
  fires: [[(b) => service(b, { namespace: "system" }), '"system"', "metadata.namespace"]],
  silent: [(b) => service(b, { namespace: "" }), (b) => (b.csv.metadata.namespace = "placeholder")],
});

describeCheck("olm/object-metadata-invalid", {
  fires: [
    [(b) => service(b, { name: "" }), "has no name", "metadata.name"],
    [(b) => service(b, { labels: { tier: "a b" } }), 'invalid value "a b"', "metadata.labels.tier"],
    [(b) => service(b, { labels: { "a/b/c": "" } }), "label key", 'metadata.labels["a/b/c"]'],
    [(b) => service(b, { annotations: { "a b": "" } }), "annotation key", 'metadata.annotations["a b"]'],
    [(b) => service(b, { annotations: { a: "é".repeat(131_072) } }), "262,145 bytes", "metadata.annotations"],
    [(b) => service(b, { finalizers: ["-"] }), "finalizer", "metadata.finalizers[0]"],
    [(b) => service(b, { finalizers: ["orphan", "foregroundDeletion"] }), "exclude each other", "metadata.finalizers"],
    [(b) => service(b, { generation: -1 }), "negative", "metadata.generation"],
    [(b) => service(b, { ownerReferences: [{ ...owner, uid: "" }] }), "lacks uid", "metadata.ownerReferences[0]"],
    [(b) => service(b, { ownerReferences: [owner, owner] }), "more than one", "metadata.ownerReferences"],
  ],
  silent: [
    (b) => service(b, { name: "Not A Name", annotations: { "Example.com/Key": "" }, ownerReferences: [owner] }),
    (b) => service(b, { labels: { tier: "a b", replicas: 1 } }),
  ],
});

describeCheck("olm/service-account-duplicate", {
  fires: [
    [(b) => b.add("v1", "ServiceAccount", { metadata: { name: "beacon" } }), "ServiceAccount beacon", "metadata.name"],
  ],
  silent: [(b) => [b.add("v1", "ServiceAccount"), (b.install.clusterPermissions[0].serviceAccountName = "extra")]],
});

describeCheck("olm/manifest-extra-documents", {
  fires: [
    [(b) => b.edit(CRD, (text) => `${text}---\n---\nkind: Role`), "a second document", ""],
    [(b) => b.edit(CRD, (text) => `${text}---\n[`), "a second document", ""],
  ],
  silent: [(b) => b.edit(CRD, (text) => `---\n${text}---\n# the end\n`)],
});

describeCheck("olm/duplicate-key", {
  fires: [
    [
      (b) => b.edit(CSV, (text) => `${text}  displayName: Other\n`),
      "spec.displayName is written more than once",
      "spec.displayName",
    ],
    [(b) => b.edit(ANNOTATIONS, (text) => `${text}  a: b\n  a: c\n`), "annotations.a", "annotations.a"],
  ],
  silent: [(b) => b.edit(CSV, (text) => `${text}  <<: {displayName: Other}\n`)],
});

const budget = (b, spec) => b.add("policy/v1", "PodDisruptionBudget", { spec });

describeCheck("olm/pdb-blocks-drain", {
  fires: [
    [(b) => budget(b, { maxUnavailable: 0 }), "maxUnavailable to 0,", "spec.maxUnavailable"],
    [(b) => budget(b, { maxUnavailable: "0%" }), "maxUnavailable to 0%", "spec.maxUnavailable"],
    [(b) => budget(b, { minAvailable: "100%" }), "minAvailable to 100%", "spec.minAvailable"],
  ],
  silent: [(b) => budget(b, { maxUnavailable: "50%" }), (b) => budget(b, { minAvailable: 100 })],
});

describeCheck("olm/priority-class-global-default", {
  fires: [
    [(b) => b.add("scheduling.k8s.io/v1", "PriorityClass", { globalDefault: true }), "whole cluster", "globalDefault"],
  ],
  silent: [(b) => b.add("scheduling.k8s.io/v1", "PriorityClass", { globalDefault: false })],
});
