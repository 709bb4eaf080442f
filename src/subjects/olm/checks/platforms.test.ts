import { expect, test } from "vitest";
import { judge } from "../../../../test/support/bundle.js";
import { checkCases } from "../../../../test/support/check-cases.js";

const [AMD, ARM] = ["linux/amd64", "linux/arm64"];
const POD = "spec.install.spec.deployments[0].spec.template.spec";
const AFFINITY = `${POD}.affinity.nodeAffinity`;

function allow(b, ...architectures) {
  const matchExpressions = Object.entries({ os: ["linux"], arch: architectures }).map(([key, values]) => ({
    key: `kubernetes.io/${key}`,
    operator: "In",
    values,
  }));
  b.pod.affinity = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
  };
}
const label = (b, ...architectures) =>
  (b.csv.metadata.labels = Object.fromEntries(
    architectures.map((name) => [`operatorframework.io/arch.${name}`, "supported"]),
  ));
const built = (b, image, platforms) => b.facts.imagePlatforms.set(image, platforms);
const relate = (b, platforms) => [
  (b.spec.relatedImages = [{ name: "r", image: "related" }]),
  built(b, "related", platforms),
];
const forBoth = (b) => [built(b, "operator", [AMD, ARM]), allow(b, "amd64", "arm64")];
const same = () => {};

const describeCheck = checkCases((change) =>
  judge((b) => {
    b.select = "name=multiarch";
    b.container.image = "operator";
    b.facts.imagePlatforms = new Map([["operator", [AMD]]]);
    allow(b, "amd64");
    change(b);
  }),
);

describeCheck("olm/container-tool-invalid", {
  fires: [[(b) => (b.values["container-tools"] = "crane"), "crane", ""]],
  silent: [(b) => (b.values["container-tools"] = "Podman")],
});
describeCheck("olm/image-inspect-failed", {
  fires: [[(b) => built(b, "operator", "it is gone"), "it is gone", `${POD}.containers[0].image`]],
  silent: [same],
});
describeCheck("olm/image-platform-missing", {
  fires: [
    [(b) => relate(b, [ARM]), AMD, "spec.relatedImages[0].image"],
    [(b) => [forBoth(b), label(b, "amd64", "arm64", "arm")], "for linux/arm", `${POD}.containers[0].image`],
  ],
  silent: [same],
});
describeCheck("olm/platform-label-missing", {
  fires: [[(b) => [forBoth(b), label(b, "amd64")], "arch.arm64", "metadata.labels"]],
  silent: [same, (b) => relate(b, [AMD, ARM]), (b) => [forBoth(b), label(b, "amd64", "arm64")]],
});
describeCheck("olm/image-platform-narrower", {
  given: forBoth,
  fires: [[(b) => relate(b, [AMD]), "arm64", "spec.relatedImages[0].image", "platform-label-missing"]],
  silent: [(b) => relate(b, [AMD, ARM])],
});
describeCheck("olm/node-affinity-missing", {
  fires: [[(b) => delete b.pod.affinity, "both os and arch", AFFINITY]],
  silent: [same],
});
describeCheck("olm/node-affinity-mismatch", {
  fires: [[(b) => allow(b, "amd64", "arm64"), ARM, AFFINITY]],
  silent: [same, forBoth],
});

test.for([
  ["", {}, "off"],
  ["name=multiarch", { "container-tools": "None" }, "off"],
  ["name=multiarch", { "container-tools": "crane" }, "failed"],
])("multiarch is never passed in silence: %j with %j is %s", ([select, values, cause]) => {
  const { skipped } = judge((b) => Object.assign(b, { select, values }));
  expect(skipped.filter(({ check }) => check === "olm/multiarch")).toMatchObject([{ cause }]);
});
