import { groupBy } from "../../core/collections.js";
import { parseUrl } from "../../schema/url.js";
import { fail, wrongType } from "../error.js";
import { entriesOf, objectOf } from "../values/objects.js";
import { fromBytes, hex, toBytes } from "../values/text.js";
import { BOOLEAN, OBJECT, STRING } from "../values/value.js";
import type { RegoObject } from "../values/value.js";
import { anything, object, oneOrMoreStrings, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

// Escapes stand for bytes, so each text is handled as Latin-1 in between.

function escapeBytes(text: string, unsafe: RegExp): string {
  return toBytes(text)
    .toString("latin1")
    .replaceAll(unsafe, (byte) => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);
}

function escapeQuery(text: string): string {
  return escapeBytes(text, /[^\w.~ -]/g).replaceAll(" ", "+");
}

function unescapePercents(text: string): string {
  const bytes = toBytes(text)
    .toString("latin1")
    .replaceAll(/%([\da-f]{2})?/gi, (_, code?: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : fail("a % is not followed by two hexadecimal digits"),
    );
  return fromBytes(Buffer.from(bytes, "latin1"));
}

function unescapeQuery(text: string): string {
  return unescapePercents(text.replaceAll("+", " "));
}

function encodeObject(parameters: RegoObject): string {
  const pairs = entriesOf(parameters).flatMap(([key, value]) => {
    const values = oneOrMoreStrings.read(value);
    if (typeof key !== "string" || !values) wrongType("argument 1 must map strings to strings or lists of them");
    return values.map((one) => `${escapeQuery(key)}=${escapeQuery(one)}`);
  });
  return pairs.join("&");
}

function decodeObject(query: string): RegoObject {
  if (query.includes(";")) fail("a query cannot hold a semicolon");
  const pairs = query
    .split("&")
    .filter(Boolean)
    .map((pair) => {
      const [key = "", ...rest] = pair.split("=");
      return { key: unescapeQuery(key), value: unescapeQuery(rest.join("=")) };
    });
  return objectOf([...groupBy(pairs, ({ key }) => key)].map(([key, group]) => [key, group.map(({ value }) => value)]));
}

function parseUri(text: string): RegoObject {
  const { scheme, host, path, query, fragment } = parseUrl(text) ?? fail("the text is no URI");
  const port = /:(\d*)$/.exec(host);
  const decodedPath = unescapePercents(path);
  const parts = {
    scheme,
    hostname: unescapePercents(host.slice(0, port?.index).replace(/^\[(.*)\]$/, "$1")),
    port: port?.[1] ?? "",
    path: decodedPath,
    // Go keeps the spelling only where it is not the one that it would choose itself.
    raw_path: escapeBytes(decodedPath, /[^\w.~$&+,/:;=@-]/g) === path ? decodedPath : path,
    raw_query: query,
    fragment: unescapePercents(fragment),
  };
  return objectOf(Object.entries(parts).filter(([, part]) => part !== ""));
}

export const URLS: Builtins = {
  "urlquery.encode": pure([string], STRING, escapeQuery),
  "urlquery.decode": pure([string], STRING, unescapeQuery),
  "urlquery.encode_object": pure([object], STRING, encodeObject),
  "urlquery.decode_object": pure([string], OBJECT, decodeObject),
  "uri.parse": pure([string], OBJECT, parseUri),
  "uri.is_valid": pure(
    [anything],
    BOOLEAN,
    (text) => typeof text === "string" && text !== "" && parseUrl(text) !== undefined,
  ),
};
