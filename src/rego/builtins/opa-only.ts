import { BuiltinFailure } from "../error.js";
import { ANY } from "../values/value.js";
import { anything } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";

const JWT_ALGORITHMS = [
  "eddsa",
  ...["es", "hs", "ps", "rs"].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
];

/** By their number of arguments. The compiler knows them, so that a file which calls one loads and a test can replace it. */
const NAMES: readonly (readonly string[])[] = [
  [],
  [
    "crypto.parse_private_keys",
    "crypto.x509.parse_and_verify_certificates",
    "crypto.x509.parse_certificate_request",
    "crypto.x509.parse_certificates",
    "crypto.x509.parse_rsa_private_key",
    "graphql.parse_query",
    "graphql.parse_schema",
    "graphql.schema_is_valid",
    "http.send",
    "io.jwt.decode",
    "net.lookup_ip_addr",
  ],
  [
    "crypto.x509.parse_and_verify_certificates_with_options",
    "crypto.x509.parse_keypair",
    "graphql.is_valid",
    "graphql.parse",
    "graphql.parse_and_verify",
    "io.jwt.decode_verify",
    ...JWT_ALGORITHMS.map((algorithm) => `io.jwt.verify_${algorithm}`),
    "rego.parse_module",
    "strings.render_template",
  ],
  ["io.jwt.encode_sign", "io.jwt.encode_sign_raw", "providers.aws.sign_req"],
];

function refused(arity: number): Builtin {
  return {
    parameters: Array.from({ length: arity }, () => anything),
    result: ANY,
    run() {
      throw new BuiltinFailure("eval_unsupported_builtin_error", "only the opa program has this built-in");
    },
  };
}

export const OPA_ONLY: Builtins = Object.fromEntries(
  NAMES.flatMap((names, arity) => names.map((name) => [name, refused(arity)])),
);
