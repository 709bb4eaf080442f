import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { MAPS, REFUSED, SCALARS } from "../support/yaml-cases.js";

/** What kubectl reads. `--local` needs no cluster, and the server address keeps it from looking for one. */
function kubectlReads(text) {
  const args = ["--server=http://127.0.0.1:1", "patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", "json"];
  const input = `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\n${text}\n`;
  const { status, stdout, error } = spawnSync("kubectl", args, {
    input,
    encoding: "utf8",
    env: { ...process.env, KUBECONFIG: "/dev/null" },
  });
  if (error) throw error;
  if (status !== 0) return "refused";
  const { apiVersion: _, kind: __, metadata: ___, ...rest } = JSON.parse(stdout);
  return rest;
}

test.for(SCALARS)("kubectl agrees on %s", ([text, value]) => expect(kubectlReads(`a: ${text}`)).toEqual({ a: value }));
test.for(MAPS)("kubectl agrees on %j", ([text, value]) => expect(kubectlReads(text)).toEqual(value));
test.for(REFUSED)("kubectl also refuses %j", ([text]) => expect(kubectlReads(text)).toBe("refused"));
