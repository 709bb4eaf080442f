import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { unique } from "../core/collections.js";
import type { Environment } from "./proxy.js";
import { noteInputs } from "./read-guard.js";

/** Where Linux distributions and macOS keep the authorities that the machine trusts. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

function orNothing<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Node trusts only a list of its own. kubectl and Helm trust the machine's, and SSL_CERT_FILE and SSL_CERT_DIR. */
export function trustedAuthorities(env: Environment = process.env): string[] {
  const folders = env.SSL_CERT_DIR?.split(delimiter) ?? [];
  const files = [
    ...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : SYSTEM_BUNDLES),
    ...folders.flatMap((folder) => orNothing(() => readdirSync(folder).map((name) => join(folder, name)))),
    ...(env.NODE_EXTRA_CA_CERTS ? [env.NODE_EXTRA_CA_CERTS] : []),
  ];
  noteInputs(() => files);
  const pattern = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
  const found = files.flatMap((file) => orNothing(() => [...(readFileSync(file, "latin1").match(pattern) ?? [])]));
  return unique([...found, ...rootCertificates]);
}
