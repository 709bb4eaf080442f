import { isBase64 } from "../../schema/base64.js";
import { fail } from "../error.js";
import { fromBytes, toBytes } from "../values/text.js";
import { BOOLEAN, STRING } from "../values/value.js";
import { anything, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

// `Buffer` passes over whatever it cannot decode, so each text is checked first.

function decodeBase64(text: string): string {
  return isBase64(text) ? fromBytes(Buffer.from(text, "base64")) : fail("the text is not base64");
}

function padded(text: string): string {
  return text.endsWith("=") ? text : text.padEnd(Math.ceil(text.length / 4) * 4, "=");
}

export const ENCODING: Builtins = {
  "base64.encode": pure([string], STRING, (text) => toBytes(text).toString("base64")),
  "base64.decode": pure([string], STRING, decodeBase64),
  "base64.is_valid": pure([anything], BOOLEAN, (text) => typeof text === "string" && isBase64(text)),
  "base64url.encode": pure([string], STRING, (text) => padded(toBytes(text).toString("base64url"))),
  "base64url.encode_no_pad": pure([string], STRING, (text) => toBytes(text).toString("base64url")),
  "base64url.decode": pure([string], STRING, (text) =>
    /[+/]/.test(text)
      ? fail("the text is not base64url")
      : decodeBase64(padded(text).replaceAll("-", "+").replaceAll("_", "/")),
  ),
  "hex.encode": pure([string], STRING, (text) => toBytes(text).toString("hex")),
  "hex.decode": pure([string], STRING, (text) =>
    text.length % 2 === 0 && /^[\da-f]*$/i.test(text)
      ? fromBytes(Buffer.from(text, "hex"))
      : fail("the text is not hexadecimal"),
  ),
};
