import { hostname, userInfo } from "node:os";
import pLimit from "p-limit";
import { isFirstTime } from "../../../core/collections.js";
import { runProgram } from "../../../host/program.js";
import { hasGuardedOutput, noteInputs } from "../../../host/read-guard.js";
import type { DeclaredCluster } from "../document/cluster.js";
import { destinationsOf } from "./ssh.js";
import type { SshSettings } from "./ssh.js";

const AT_ONCE = 4;
const CONFIG_READ = /(?<=^debug1: Reading configuration data ).+/gm;

/** Keeps an output from replacing a file that ssh finds by itself. Only ssh can tell which those are, so it is asked. */
export async function noteSshFiles(
  cluster: DeclaredCluster,
  settings: SshSettings,
  signal: AbortSignal,
): Promise<void> {
  if (!hasGuardedOutput()) return;
  const isNewHop = isFirstTime();
  async function note(config: string, args: readonly string[]): Promise<void> {
    let log = "";
    const options = { timeoutSeconds: 15, signal, onLog: (text: string) => (log += text) };
    const result = await runProgram("ssh", ["-G", "-v", "-F", config, ...args], options);
    noteInputs(() => log.match(CONFIG_READ) ?? []);
    if (result.failure !== undefined) return;
    const lines = result.stdout.split(/\r?\n/);
    const valuesOf = (key: string): string[] =>
      lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
    noteInputs(() => filesIn(valuesOf, args.at(-1) ?? ""));
    const hops = valuesOf("proxyjump").flatMap((chain) => chain.split(","));
    for (const hop of hops.filter(isNewHop)) await note(config, ["--", hop.includes("://") ? hop : `ssh://${hop}`]);
  }
  await pLimit(AT_ONCE).map(destinationsOf(cluster, settings), ({ config, args }) => note(config, args));
}

function filesIn(valuesOf: (key: string) => string[], alias: string): string[] {
  const keys = valuesOf("identityfile").flatMap((key) => [key, `${key}.pub`, `${key}-cert.pub`]);
  const knownHosts = ["userknownhostsfile", "globalknownhostsfile"].flatMap(valuesOf).flatMap(pathsIn);
  // ssh does not run without an account, and takes the home folder from there.
  const account = userInfo();
  const tokens: Record<string, string | undefined> = {
    "%%": "%",
    "%h": valuesOf("hostname")[0],
    "%k": valuesOf("hostkeyalias")[0] ?? alias,
    "%L": hostname().split(".")[0],
    "%l": hostname(),
    "%n": alias,
    "%p": valuesOf("port")[0],
    "%r": valuesOf("user")[0],
    "%i": String(account.uid),
    "%u": account.username,
  };
  const expand = (path: string): string =>
    path.replaceAll(/^~(?=\/)|%.|\$\{(\w+)\}/g, (token, variable?: string) =>
      token === "~" || token === "%d" ? account.homedir : ((variable ? process.env[variable] : tokens[token]) ?? token),
    );
  return [...keys, ...knownHosts, ...["certificatefile", "revokedhostkeys"].flatMap(valuesOf)].map(expand);
}

/** ssh puts a space between paths and does not quote one within a path, so any run of words may be one. */
function pathsIn(list: string): string[] {
  const words = list.split(" ");
  return words.flatMap((_, start) =>
    words.slice(start).map((__, more) => words.slice(start, start + more + 1).join(" ")),
  );
}
