import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeOf } from "../../test/support/text.js";
import { isBase64 } from "./base64.js";
import { isEmail } from "./email.js";
import { formatFloat32 } from "./go-float.js";
import { isRequestUri, parseUrl } from "./url.js";

test.for([
  "a@b",
  " a.b@c.d ",
  "The Team <a@b>",
  '"Team, The" <a@b>',
  "a@b (the (whole) team)",
  '"a b"@c',
  "é@ü.example",
  "team: a@b;",
  "a@[192.0.2.1]",
])("%j is an e-mail address", (text) => expect(isEmail(text)).toBe(true));

test.for(["a", "a@", "a@b, c@d", "a b@c", "a:b@c", "a..b@c", "a@b.", "Team <a@b", "a@b (", "a@[1.2]"])(
  "%j is no e-mail address",
  (text) => expect(isEmail(text)).toBe(false),
);

test.for(["https://a.b/c d?e#f", "mailto:a@b", "/docs", "http://[::1]:80/", "a:b"])("%j is a request URI", (text) =>
  expect(isRequestUri(text)).toBe(true),
);

test.for([
  "a.b/c",
  " https://a.b",
  "https://a b",
  "https://a.b#f",
  "https://a.b:c",
  "https://a.b/%zz",
  "https://a.b/\n",
  "",
])("%j is no request URI", (text) => expect(isRequestUri(text)).toBe(false));

test("a URL is taken apart", () => {
  expect(parseUrl("HTTPS://me@a.b:1/c?d#e")).toEqual({
    scheme: "https",
    host: "a.b:1",
    hasUser: true,
    path: "/c",
    query: "d",
    fragment: "e",
  });
});

test("well-formed addresses and URLs pass, and no text throws", () => {
  const soup = madeOf("a", "@", ".", ":", "/", "<", ">", "(", ")", '"', "\\", " ", "[", "]", "%", ";");
  fc.assert(
    fc.property(fc.emailAddress(), fc.webUrl(), soup, (address, url, text) => {
      expect([isEmail(address), isEmail(`Team <${address}>`), isRequestUri(url)]).toEqual([true, true, true]);
      if (isEmail(text)) expect(text).toContain("@");
      if (isRequestUri(text)) expect(text).toMatch(/^\/|:/);
    }),
  );
});

test("base64 is padded and may be wrapped", () => {
  expect(["aGk=", "aG\nk=", "", "aGk", "aG k=", "a==="].map(isBase64)).toEqual([true, true, true, false, false, false]);
});

test("floats are written as Go writes 32-bit ones", () => {
  expect([1.2, Math.PI, 1e6, 123_456.5, 1e-5, 1e39].map(formatFloat32)).toEqual([
    "1.2",
    "3.1415927",
    "1e+06",
    "123456.5",
    "1e-05",
    ".inf",
  ]);
});
