// URLs as Go's net/url reads them. `new URL` repairs much that Go refuses, and refuses some that Go takes.

export interface GoUrl {
  scheme: string;
  host: string;
  hasUser: boolean;
  /** As it is written, like the query and the fragment. */
  path: string;
  query: string;
  fragment: string;
}

// oxlint-disable-next-line no-control-regex -- Go refuses them anywhere in a URL
const CONTROL = /[\0-\x1f\x7f]/;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const USER = /^[\w\-.:~!$&'()*+,;=%@]*$/;
const HOST_NAME = /^(?:[\w\-.~!$&'()*+,;=\]<>"\x80-\uffff]|%25|%[89a-f][\da-f])*$/i;

/** `url.Parse`: the URL may be relative and may have a fragment. */
export function parseUrl(text: string): GoUrl | undefined {
  const [rest, fragment] = cut(text, "#");
  const url = BAD_ESCAPE.test(fragment) ? undefined : parse(rest, false);
  return url && { ...url, fragment };
}

/** `url.ParseRequestURI`: a scheme and anything, or a path from the root. `#` has no special meaning. */
export function isRequestUri(text: string): boolean {
  return text === "*" || parse(text, true) !== undefined;
}

function parse(text: string, isRequest: boolean): GoUrl | undefined {
  if (CONTROL.test(text) || text.startsWith(":")) return undefined;
  const prefix = /^[a-z][a-z\d+.-]*:/i.exec(text)?.[0] ?? "";
  const [rest, query] = cut(text.slice(prefix.length), "?");
  const url = { scheme: prefix.slice(0, -1).toLowerCase(), host: "", hasUser: false, path: "", query, fragment: "" };

  if (!rest.startsWith("/")) {
    if (url.scheme) return url;
    if (isRequest || cut(rest, "/")[0].includes(":")) return undefined;
  }
  const hasAuthority = rest.startsWith("//") && (url.scheme !== "" || (!isRequest && !rest.startsWith("///")));
  const authority = hasAuthority ? cut(rest.slice(2), "/")[0] : "";
  const path = hasAuthority ? rest.slice(2 + authority.length) : rest;
  const at = authority.lastIndexOf("@");
  const user = authority.slice(0, Math.max(at, 0));
  const host = authority.slice(at + 1);
  if (BAD_ESCAPE.test(path) || BAD_ESCAPE.test(user) || !USER.test(user) || !isHost(host)) return undefined;
  return { ...url, host, path, hasUser: at >= 0 };
}

function isHost(host: string): boolean {
  const name = host.replace(/:\d*$/, "");
  return name.startsWith("[")
    ? URL.canParse(`http://${name.replace(/%25[\w.~-]+\]$/, "]")}`) && name.endsWith("]")
    : HOST_NAME.test(name);
}

function cut(text: string, separator: string): [string, string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, ""] : [text.slice(0, index), text.slice(index + 1)];
}
