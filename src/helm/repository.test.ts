import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../test/support/serve.js";
import { HttpReader } from "../host/http.js";
import { Repositories } from "./repository.js";

async function repository(entries, login = "") {
  const seen = [];
  const answer = (url, { headers }): any => {
    seen.push(`${url.pathname}${url.search} ${headers.authorization ?? ""}`.trim());
    if (url.pathname.endsWith("/moved")) return [302, "", { location: `${other}/there` }];
    return url.pathname.endsWith("index.yaml") ? [200, { entries: { a: entries } }] : [200, url.pathname];
  };
  const [home, other] = [await serve(answer), await serve(answer)];
  const http = new HttpReader();
  onTestFinished(() => http.close());
  const address = new URL(`${home.replace("//", `//${login}`)}/charts?key=1`);
  return {
    seen,
    fetch: async (version, chart = "a") => String(await new Repositories(http).fetchChart(address, chart, version)),
  };
}

test.each([
  ["1.7.0", "/charts/v1.7.0"],
  ["1.8", "/charts/1.8.0"],
  ["~1.7", "/charts/1.7.1"],
  [undefined, "/charts/1.8.0"],
])("%s finds %s", async (version, file) => {
  const { fetch } = await repository(
    ["v1.7.0", "2.0.0-rc.1", "1.8.0", "1.7.1"].map((one) => ({ version: one, urls: [one] })),
  );
  expect(await fetch(version)).toBe(file);
});

test("no nearby version will do, nor an archive with another digest", async () => {
  const digest = createHash("sha256").update("/charts/good").digest("hex");
  const { fetch } = await repository(
    [
      { version: "1.0.0", urls: ["good"], digest },
      { version: "1.0.2", urls: ["bad"], digest },
    ],
    "me:hunter2@",
  );
  expect(await fetch("1.0.0")).toBe("/charts/good");
  await expect(fetch("1.0.1")).rejects.toThrow(/^http:\/\/127.0.0.1:\d+\/charts has no version 1.0.1 of a$/);
  await expect(fetch("1.0.2")).rejects.toThrow("does not have the digest");
});

test("the login and the query go to the repository alone", async () => {
  const { fetch, seen } = await repository([{ version: "1.0.0", urls: ["moved"] }], "me:p%40ss@");
  await fetch("1.0.0");
  expect(seen).toEqual([
    `/charts/index.yaml?key=1 Basic ${btoa("me:p@ss")}`,
    `/charts/moved?key=1 Basic ${btoa("me:p@ss")}`,
    "/there",
  ]);
});
