import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { toBytes } from "../values/text.js";
import { BOOLEAN, STRING } from "../values/value.js";
import { pure, string } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";

const digest = (algorithm: string): Builtin =>
  pure([string], STRING, (text) => createHash(algorithm).update(toBytes(text)).digest("hex"));
const hmac = (algorithm: string): Builtin =>
  pure([string, string], STRING, (text, key) =>
    createHmac(algorithm, toBytes(key)).update(toBytes(text)).digest("hex"),
  );

export const CRYPTO: Builtins = {
  "crypto.md5": digest("md5"),
  "crypto.sha1": digest("sha1"),
  "crypto.sha256": digest("sha256"),
  "crypto.hmac.md5": hmac("md5"),
  "crypto.hmac.sha1": hmac("sha1"),
  "crypto.hmac.sha256": hmac("sha256"),
  "crypto.hmac.sha512": hmac("sha512"),
  "crypto.hmac.equal": pure([string, string], BOOLEAN, (a, b) => {
    const [left, right] = [toBytes(a), toBytes(b)];
    return left.length === right.length && timingSafeEqual(left, right);
  }),
};
