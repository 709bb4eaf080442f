import { describeCheck } from "../../../../test/support/bundle.js";

const STRATEGY = "spec.conversion.strategy";
const CLIENT = "spec.conversion.webhook.clientConfig";
const VERSIONS = "spec.conversion.webhook.conversionReviewVersions";
const service = (rest = {}) => ({ service: { name: "beacon", namespace: "system", ...rest } });
const webhook = (b, clientConfig, conversionReviewVersions = ["v1"], strategy = "Webhook") =>
  (b.crd.spec.conversion = { strategy, webhook: { clientConfig, conversionReviewVersions } });
const betaWebhook = { strategy: "Webhook", webhookClientConfig: service() };

describeCheck("olm/crd-conversion-invalid", {
  fires: [
    [(b) => (b.crd.spec.conversion = {}), "None or Webhook", STRATEGY],
    [(b) => webhook(b, service(), [], "None"), "a webhook is configured", STRATEGY],
    [(b) => webhook(b, undefined), "either a url or a service", CLIENT],
    [(b) => webhook(b, { ...service(), url: "https://example.com" }), "either a url or a service", CLIENT],
    [(b) => webhook(b, { url: "http://example.com" }), "must be https", `${CLIENT}.url`],
    [(b) => webhook(b, { url: "https://example.com/?token=a" }), "must be https", `${CLIENT}.url`],
    [(b) => webhook(b, service({ namespace: "" })), "no namespace", `${CLIENT}.service.namespace`],
    [(b) => webhook(b, service({ port: 0 })), "not a port", `${CLIENT}.service.port`],
    [(b) => webhook(b, service({ path: "/a//b" })), "path", `${CLIENT}.service.path`],
    [(b) => webhook(b, service(), ["v2"]), "must include v1", VERSIONS],
    [(b) => webhook(b, service(), ["v1", "v1"]), "twice", `${VERSIONS}[1]`],
    [(b) => b.toBeta({ conversion: betaWebhook }), "preserveUnknownFields", STRATEGY, "removed-api"],
  ],
  silent: [
    (b) => (b.crd.spec.conversion = { strategy: "None" }),
    (b) => webhook(b, service({ path: "/convert/" })),
    (b) => webhook(b, { url: "https://example.com:8443/convert" }),
    (b) => b.toBeta({ conversion: betaWebhook, preserveUnknownFields: false }),
  ],
});
