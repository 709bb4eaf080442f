import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkCases } from "../../../test/support/check-cases.js";
import {
  descriptor,
  MANIFEST,
  permissions,
  pinned,
  RENDER,
  rendering,
  rule,
  SOME_DIGEST,
} from "../../../test/support/cnab.js";
import { ARTIFACT_TYPE } from "../../../test/support/oci.js";
import { REFUSING } from "../../../test/support/refusing.js";
import { NEWEST_RELEASE } from "../../k8s/removals.js";
import { judgeObjects } from "../../objects/judge-objects.js";
import { createTarget } from "../../objects/target.js";
import { judgeBundleFile } from "./judge-bundle.js";

const target = createTarget({ kubeVersion: NEWEST_RELEASE });
const context = { target, judgeObjects: (install, out) => judgeObjects(install, target, out) };
const OTHER_DIGEST = `sha256:${"cd".repeat(32)}`;

/** A bundle of pattern 2 with no findings. */
function judge(change) {
  const bundle = descriptor({
    ...rendering(),
    parameters: { p: { definition: "text", destination: { env: "P" } } },
    credentials: { c: { path: "/c" } },
  });
  change(bundle);
  return judgeBundleFile("bundle.json", Buffer.from(JSON.stringify(bundle)), context);
}

const describeCheck = checkCases(judge);
const same = () => {};
const withoutRender = (b) => [delete b.actions, delete b.outputs];
const artifact = () => ({ [MANIFEST]: pinned("example.invalid/manifest:1", { digest: SOME_DIGEST }) });
const asTransparent = (b) => [withoutRender(b), (b.images = artifact())];
const DESTINATION = "parameters.p.destination";
const RULES = 'custom["io.kubernetes.rbac"].rules[0]';

describeCheck("cnab/schema-invalid", {
  fires: [
    [(b) => delete b.version, "version is not set", "version"],
    [(b) => (b.paramters = {}), "did you mean parameters?", "paramters"],
    [(b) => (b.keywords = "a"), "keywords", "keywords"],
    [(b) => delete b.parameters.p.definition, "is not set", "parameters.p.definition"],
  ],
  silent: [same, (b) => (b.custom = { anything: [1] }), (b) => (b.images = null)],
});
describeCheck("cnab/null-field", {
  fires: [[(b) => (b.images = null), "images is null", "images"]],
  silent: [(b) => (b.images = {})],
});
describeCheck("cnab/schema-version-unsupported", {
  fires: [
    [(b) => (b.schemaVersion = "v2.0.0"), "v2.0.0", "schemaVersion"],
    [(b) => (b.schemaVersion = "10"), "10", "schemaVersion"],
  ],
  silent: [(b) => (b.schemaVersion = "1.2.0"), (b) => (b.schemaVersion = "v1.0.0-WD")],
});
describeCheck("cnab/name-invalid", {
  fires: [[(b) => (b.name = "a\tb"), "a\\tb", "name"]],
  silent: [(b) => (b.name = "灯台 beacon")],
});
describeCheck("cnab/version-not-semver", {
  fires: [[(b) => (b.version = "1.0"), "1.0", "version"]],
  silent: [(b) => (b.version = "v1.0.0+a")],
});
describeCheck("cnab/invocation-image-missing", {
  fires: [[(b) => (b.invocationImages = []), "empty", "invocationImages"]],
  silent: [same],
});
describeCheck("cnab/invocation-image-unsupported", {
  fires: [[(b) => (b.invocationImages[0].imageType = "qcow"), "qcow", "invocationImages"]],
  silent: [(b) => b.invocationImages.unshift({ image: "a", imageType: "qcow" })],
});
describeCheck("cnab/image-reference-invalid", {
  fires: [[(b) => (b.invocationImages[0].image = "A/B"), "lower-case", "invocationImages[0].image"]],
  silent: [same],
});
describeCheck("cnab/digest-missing", {
  fires: [[(b) => delete b.invocationImages[0].contentDigest, "no digest", "invocationImages[0].image"]],
  silent: [(b) => (b.invocationImages = [{ image: `a@${SOME_DIGEST}` }])],
});
describeCheck("cnab/digest-invalid", {
  fires: [
    [(b) => (b.invocationImages[0].contentDigest = "sha256:beef"), "no digest", "invocationImages[0].contentDigest"],
  ],
  silent: [same],
});
describeCheck("cnab/digest-mismatch", {
  fires: [
    [(b) => (b.invocationImages[0].image = `a@${OTHER_DIGEST}`), OTHER_DIGEST, "invocationImages[0].contentDigest"],
  ],
  silent: [(b) => (b.invocationImages[0].image = `a@${SOME_DIGEST}`)],
});
describeCheck("cnab/artifact-media-type-unportable", {
  given: asTransparent,
  fires: [[(b) => (b.images[MANIFEST].mediaType = ARTIFACT_TYPE), "config blob", `images["${MANIFEST}"].mediaType`]],
  silent: [same],
});
describeCheck("cnab/well-known-definition-missing", {
  fires: [[(b) => delete b.outputs[MANIFEST].definition, "no definition", `outputs["${MANIFEST}"]`]],
  silent: [same],
});
describeCheck("cnab/definition-unknown", {
  fires: [[(b) => (b.parameters.p.definition = "constructor"), "constructor", "parameters.p.definition"]],
  silent: [same],
});
describeCheck("cnab/definition-invalid", {
  fires: [
    [(b) => (b.definitions.x = { type: "text" }), '"x"', "definitions.x"],
    [(b) => (b.definitions.x = { $ref: `http://${REFUSING}/a` }), '"x"', "definitions.x"],
  ],
  silent: [
    (b) => (b.definitions.x = { $ref: "#/definitions/text" }),
    (b) => (b.definitions.x = b.definitions.text = { $id: "same", format: "odd" }),
  ],
});
describeCheck("cnab/default-invalid", {
  fires: [[(b) => (b.definitions.text.default = 1), "invalid", "definitions.text.default"]],
  silent: [(b) => (b.definitions.unused = { type: "string", default: 1 })],
});
describeCheck("cnab/destination-missing", {
  fires: [[(b) => (b.credentials.c = {}), "nowhere", "credentials.c"]],
  silent: [same],
});
describeCheck("cnab/destination-relative", {
  fires: [[(b) => (b.credentials.c.path = "c"), '"c"', "credentials.c.path"]],
  silent: [same],
});
describeCheck("cnab/destination-invalid", {
  fires: [
    [(b) => (b.credentials.c.path = "/a/../b"), "..", "credentials.c.path"],
    [(b) => (b.parameters.p.destination.env = "A=B"), "A=B", `${DESTINATION}.env`],
  ],
  silent: [(b) => (b.credentials.c.path = "/a..b")],
});
describeCheck("cnab/destination-reserved", {
  fires: [
    [(b) => (b.parameters.p.destination.env = "CNAB_X"), "CNAB_X", `${DESTINATION}.env`],
    [(b) => (b.credentials.c.path = "/cnab//app/run"), "run", "credentials.c.path"],
  ],
  silent: [(b) => (b.credentials.c.path = "/cnab/app/outputs2")],
});
describeCheck("cnab/destination-conflict", {
  fires: [[(b) => (b.credentials.c.env = "P"), "both go to", "credentials.c.env"]],
  silent: [
    (b) => [
      Object.assign(b.credentials.c, { env: "P", applyTo: ["uninstall"] }),
      (b.parameters.p.applyTo = ["install"]),
    ],
  ],
});
describeCheck("cnab/output-path-invalid", {
  fires: [[(b) => (b.outputs[MANIFEST].path = "/cnab/app/outputs/../run"), "..", `outputs["${MANIFEST}"].path`]],
  silent: [same],
});
describeCheck("cnab/action-reserved", {
  fires: [[(b) => (b.actions.install = {}), "install", "actions.install"]],
  silent: [(b) => (b.actions.status = {})],
});
describeCheck("cnab/apply-to-unknown", {
  fires: [[(b) => (b.parameters.p.applyTo = ["delete"]), "delete", "parameters.p.applyTo[0]"]],
  silent: [(b) => (b.parameters.p.applyTo = [RENDER])],
});
describeCheck("cnab/pattern-ambiguous", {
  fires: [[(b) => (b.images = artifact()), "never run", `actions["${RENDER}"]`]],
  silent: [asTransparent],
});
describeCheck("cnab/render-incomplete", {
  fires: [[(b) => delete b.outputs, "no output", `actions["${RENDER}"]`]],
  silent: [same],
});
describeCheck("cnab/render-modifies", {
  fires: [[(b) => (b.actions[RENDER].modifies = true), "modifies", `actions["${RENDER}"].modifies`]],
  silent: [same],
});
describeCheck("cnab/render-credential-withheld", {
  given: (b) => (b.credentials.c.required = true),
  fires: [[same, "will not get", "credentials.c"]],
  silent: [(b) => (b.credentials.c.applyTo = ["install"])],
});
describeCheck("cnab/opaque-bundle", {
  fires: [[withoutRender, "does not show", "invocationImages"]],
  silent: [same, asTransparent],
});
describeCheck("cnab/outputs-not-produced", {
  fires: [[(b) => (b.outputs.url = { definition: "text", path: "/cnab/app/outputs/url" }), "url", "outputs"]],
  silent: [same],
});

const requiring = (name) => (b) => Object.assign(b, { requiredExtensions: [name], custom: { [name]: {} } });
describeCheck("cnab/extension-undeclared", {
  given: requiring("io.cnab.parameter-sources"),
  fires: [
    [(b) => delete b.custom, "not under custom", "requiredExtensions[0]"],
    [(b) => b.requiredExtensions.push(b.requiredExtensions[0]), "twice", "requiredExtensions[1]"],
  ],
  silent: [same],
});
describeCheck("cnab/extension-unsupported", {
  fires: [[requiring("io.cnab.dependencies"), "dependencies", "requiredExtensions[0]"]],
  silent: [requiring("sh.porter.file-parameters")],
});
describeCheck("cnab/host-access-requested", {
  fires: [[requiring("io.cnab.docker"), "docker", "requiredExtensions[0]"]],
  silent: [(b) => (b.custom = { "io.cnab.docker": {} })],
});

const asking =
  (...rules) =>
  (b) =>
    (b.custom = permissions(...rules));
describeCheck("cnab/rbac-undeclared", {
  given: (b) => [withoutRender(b), (b.credentials.c.path = "/root/.kube/config")],
  fires: [[same, "no rules", "credentials.c", "opaque-bundle"]],
  silent: [asking(rule())],
});
describeCheck("cnab/rbac-invalid", {
  fires: [[asking(rule(["pods"], [])), "verbs", `${RULES}.verbs`]],
  silent: [asking(rule())],
});
describeCheck("cnab/rbac-wildcard", {
  fires: [[asking(rule(["pods"], ["*"])), "verbs", `${RULES}.verbs`]],
  silent: [asking(rule())],
});
describeCheck("cnab/rbac-escalation", {
  fires: [
    [asking(rule(["users"], ["impersonate"])), "impersonate", `${RULES}.verbs`],
    [asking(rule(["*"], ["create"])), "create tokens", `${RULES}.verbs`, "rbac-wildcard"],
  ],
  silent: [asking(rule(["serviceaccounts"], ["create"]))],
});

test("whatever a field holds, no check crashes", async () => {
  const fields = [
    "name",
    "invocationImages",
    "images",
    "definitions",
    "parameters",
    "credentials",
    "outputs",
    "actions",
    "custom",
    "requiredExtensions",
  ];
  const inner = fc.dictionary(
    fc.constantFrom("image", "path", "env", "definition", "destination", "applyTo", "default", "rules"),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.array(inner),
    fc.dictionary(fc.constantFrom("text", MANIFEST, "io.kubernetes.rbac"), inner),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...fields), value, async (field, given) => {
      const { skipped } = await judge((b) => (b[field] = given));
      expect(skipped.filter(({ cause }) => cause === "failed")).toEqual([]);
    }),
    { numRuns: 300 },
  );
});
