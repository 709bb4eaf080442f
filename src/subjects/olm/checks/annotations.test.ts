import { describeCheck, key, unchanged } from "../../../../test/support/bundle.js";

const at = (name) => `annotations["${key(name)}"]`;

describeCheck("olm/annotation-required", {
  fires: ["mediatype", "manifests", "metadata", "package", "channels"].map((name) => [
    (b) => delete b.annotations[key(name)],
    key(name),
    at(name),
  ]),
  silent: [unchanged],
});

describeCheck("olm/media-type-mismatch", {
  fires: [
    [(b) => (b.annotations[key("mediatype")] = "plain"), '"plain", but the manifests are registry+v1', at("mediatype")],
    [
      (b) => (b.files["manifests/Chart.yaml"] = { kind: "ConfigMap", name: "c", metadata: { name: "c" } }),
      "are helm",
      at("mediatype"),
    ],
  ],
  silent: [(b) => delete b.annotations[key("mediatype")]],
});

describeCheck("olm/channels-empty", {
  fires: [[(b) => (b.annotations[key("channels")] = null), "in no channel", at("channels")]],
  silent: [(b) => delete b.annotations[key("channels")]],
});

describeCheck("olm/default-channel-empty", {
  fires: [[(b) => (b.annotations[key("channel.default")] = ""), "is empty", at("channel.default")]],
  silent: [unchanged, (b) => (b.annotations[key("channel.default")] = "fast")],
});

describeCheck("olm/annotation-value-invalid", {
  fires: [
    [(b) => (b.annotations[key("package")] = ""), "package name is empty", at("package")],
    [(b) => (b.annotations[key("metadata")] = "meta/"), '"meta/"', at("metadata")],
  ],
  silent: [(b) => (b.annotations[key("manifests")] = "manifests")],
});

describeCheck("olm/channel-name-unconventional", {
  fires: [
    [
      (b) => (b.annotations[key("channels")] = "alpha, stable,beta,alpha"),
      '"alpha" and "beta" are not',
      at("channels"),
    ],
    [(b) => (b.annotations[key("channel.default")] = "main"), '"main" is not', at("channel.default")],
  ],
  silent: [(b) => (b.annotations[key("channels")] = "stable-v1, fast,candidate,preview-2,")],
});
