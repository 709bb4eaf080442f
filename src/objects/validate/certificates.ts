import type { CertificateSigningRequest, ClusterTrustBundle } from "../../k8s/api/certificates-v1.js";
import { isDnsSubdomain } from "../../k8s/names.js";
import { domainName } from "./domains.js";
import type { KindRules } from "./kind-rules.js";
import { eachOneOf } from "./lists.js";
import { isSelfSigned } from "./request-signature.js";
import { ANY_NAME, DNS_SUBDOMAIN, PATH_SEGMENT } from "./text-rules.js";
import type { TextRule } from "./text-rules.js";

const SHORTEST_LIFE_SECONDS = 600;
const USAGES = [
  "signing",
  "digital signature",
  "content commitment",
  "key encipherment",
  "key agreement",
  "data encipherment",
  "cert sign",
  "crl sign",
  "encipher only",
  "decipher only",
  "any",
  "server auth",
  "client auth",
  "code signing",
  "email protection",
  "s/mime",
  "ipsec end system",
  "ipsec tunnel",
  "ipsec user",
  "timestamping",
  "ocsp signing",
  "microsoft sgc",
  "netscape sgc",
];

const SIGNER_NAME: TextRule = {
  test(text) {
    const [domain = "", path, ...more] = text.split("/");
    if (path === undefined || more.length > 0 || text.length > 571) return false;
    return domainName(2).test(domain) && path.split(".").every(isDnsSubdomain);
  },
  must: "must be a domain and a name",
  fix: "Write it in lower case, like example.com/signer.",
};

/** The PEM blocks in a text, each with its label and with whether it holds one whole DER sequence. */
function pemBlocks(text: string): { label: string; bytes: Buffer; isWhole: boolean }[] {
  return [...text.matchAll(/^-----BEGIN ([A-Z ]+)-----\s*\n([^-]*)-----END \1-----/gm)].map(
    ([, label = "", body = ""]) => {
      const bytes = Buffer.from(body, "base64");
      const lengthBytes = (bytes[1] ?? 0) - 0x80;
      const hasHeader = bytes[0] === 0x30 && lengthBytes >= 1 && lengthBytes <= 3 && bytes.length > 5;
      return {
        label,
        bytes,
        isWhole: hasHeader && bytes.readUIntBE(2, lengthBytes) + 2 + lengthBytes === bytes.length,
      };
    },
  );
}

const SIGNING_REQUEST: TextRule = {
  test(base64) {
    const [first] = pemBlocks(Buffer.from(base64, "base64").toString());
    return first?.label === "CERTIFICATE REQUEST" && first.isWhole;
  },
  must: "must be a PEM block labelled CERTIFICATE REQUEST, in base64",
  fix: "Use the output of `base64 -w0 < request.csr`.",
};

const SELF_SIGNED: TextRule = {
  test: (base64) =>
    pemBlocks(Buffer.from(base64, "base64").toString())
      .slice(0, 1)
      .every(({ bytes }) => isSelfSigned(bytes)),
  must: "must be signed by its own key, with RSA, ECDSA or Ed25519",
  fix: "Make the request again, as with `openssl req -new`.",
};

/** The organisation `system:masters` in DER, as either type of string. */
const MASTERS = ["0c", "13"].map((type) =>
  Buffer.from(`060355040a${type}0e${Buffer.from("system:masters").toString("hex")}`, "hex"),
);

const NOT_FOR_MASTERS: TextRule = {
  test(base64) {
    const [first] = pemBlocks(Buffer.from(base64, "base64").toString());
    return !MASTERS.some((name) => first?.bytes.includes(name));
  },
  must: "must not ask this signer for the group system:masters",
  fix: "Use another organisation in the subject, and bind that group to a ClusterRole.",
};

export const SIGNING_REQUEST_KIND: KindRules<CertificateSigningRequest> = {
  name: ANY_NAME,
  validate({ spec }, v) {
    // An update leaves the spec as it is.
    if (v.stored) return;
    if (v.required(spec, "request") && v.text(spec, "request", SIGNING_REQUEST)) v.text(spec, "request", SELF_SIGNED);
    v.text(spec, "signerName", SIGNER_NAME);
    if (spec.signerName === "kubernetes.io/legacy-unknown")
      v.invalid(spec, "signerName", "must not be the legacy signer", "Name the signer that is to issue it.");
    if (spec.signerName === "kubernetes.io/kube-apiserver-client") v.text(spec, "request", NOT_FOR_MASTERS);
    v.range(spec, "expirationSeconds", SHORTEST_LIFE_SECONDS);
    v.required(spec, "usages");
    eachOneOf(spec.usages, USAGES, v);
    v.unique(spec.usages);
  },
};

const CERTIFICATES: TextRule = {
  test(text) {
    const blocks = pemBlocks(text);
    return blocks.length > 0 && blocks.every(({ label, isWhole }) => label === "CERTIFICATE" && isWhole);
  },
  must: "must be one or more PEM blocks labelled CERTIFICATE",
  fix: "Paste the certificates as they are, without base64 around them.",
};

export const TRUST_BUNDLE: KindRules<ClusterTrustBundle> = {
  name: PATH_SEGMENT,
  validate({ metadata, spec }, v) {
    if (spec.trustBundle === "" || !CERTIFICATES.test(spec.trustBundle))
      v.add({ path: ["spec", "trustBundle"], problem: CERTIFICATES.must, fix: CERTIFICATES.fix });
    if (spec.signerName === undefined) v.text(metadata, "name", DNS_SUBDOMAIN);
    if (!v.text(spec, "signerName", SIGNER_NAME)) return;
    const prefix = `${spec.signerName?.replace("/", ":")}:`;
    v.text(metadata, "name", {
      test: (name) => name.startsWith(prefix) && isDnsSubdomain(name.slice(prefix.length)),
      must: "must be the signer's name with colons, and then a name of its own",
      fix: `Write it like ${prefix}current.`,
    });
  },
  update: ({ spec }, stored, v) => v.immutable(spec, stored.spec, "signerName"),
};
