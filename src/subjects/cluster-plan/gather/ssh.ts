import { networkInterfaces } from "node:os";
import { LookupError } from "../../../core/errors.js";
import { runProgram } from "../../../host/program.js";
import { shellQuote } from "../../../host/shell.js";
import type { Launch } from "../../../host/shell.js";
import type { TemporaryFolder } from "../../../host/temporary.js";
import { hostKey, isLoopback } from "../document/cluster.js";
import type { DeclaredCluster, DeclaredNode } from "../document/cluster.js";
import { resolveReference } from "./resolve.js";
import type { Privilege } from "./script.js";

export interface SshSettings {
  /** The file that stands in for ssh's own. */
  configFile?: string;
  insecureHostKey: boolean;
  folder: TemporaryFolder;
  /** Whether ssh reads that file, or its own, a second time. */
  hasFinalPass?: boolean;
}

function isLocal({ host, spec }: DeclaredNode): boolean {
  if (spec.local !== undefined) return spec.local;
  const held = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.map(({ address }) => hostKey(address)),
  );
  return isLoopback(host) || held.includes(hostKey(host));
}

function secretOf(
  cluster: DeclaredCluster,
  { spec }: DeclaredNode,
  field: "password" | "becomePassword",
): string | undefined {
  const reference = spec.ssh?.[field];
  const secret = reference === undefined ? undefined : resolveReference(cluster, `ssh.${field}`, reference);
  if (secret !== undefined && /[\n\0]/.test(secret)) throw new LookupError(`ssh.${field} has more than one line`);
  return secret;
}

/** Throws a `LookupError`. */
export function privilegeOf(cluster: DeclaredCluster, node: DeclaredNode): Privilege {
  if (node.spec.ssh?.become === false) return { become: false };
  return { become: true, password: secretOf(cluster, node, "becomePassword") ?? secretOf(cluster, node, "password") };
}

/** How to get a shell on the node. No secret is among the arguments. Throws a `LookupError`. */
export function launchFor(cluster: DeclaredCluster, node: DeclaredNode, settings: SshSettings): Launch {
  if (isLocal(node)) return { program: "sh", args: ["-s"] };
  const { user, privateKey } = node.spec.ssh ?? {};
  const { folder } = settings;
  // ssh refuses a key that others can read, or that lacks its final line end.
  const key = privateKey && folder.write("key", `${resolveReference(cluster, "ssh.privateKey", privateKey)}\n`);
  const password = secretOf(cluster, node, "password");
  const args = [
    "-T",
    ["-F", folder.write("config", configFor(settings, user, key))],
    routeTo(node),
    key ? ["-o", "IdentitiesOnly=yes"] : [],
    // Here and not in the file, so that a jump host is never offered the node's password.
    password === undefined ? [] : ["-o", "BatchMode=no", "-o", "NumberOfPasswordPrompts=1"],
    ["--", node.host, "sh", "-s"],
  ].flat();
  if (password === undefined) return { program: "ssh", args };
  const askpass = folder.write(
    "askpass",
    `#!/bin/sh\nexec cat ${shellQuote(folder.write("password", `${password}\n`))}\n`,
    0o700,
  );
  return { program: "ssh", args, env: { ...process.env, SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: "force" } };
}

/** For `ssh -G`: the arguments with which each remote node is reached, but for the secrets. */
export function destinationsOf(cluster: DeclaredCluster, settings: SshSettings): { config: string; args: string[] }[] {
  return cluster.nodes
    .filter((node) => !isLocal(node))
    .map((node) => ({
      config: settings.folder.write("config", configFor(settings, node.spec.ssh?.user)),
      args: [...routeTo(node), "--", node.host],
    }));
}

function routeTo({ spec }: DeclaredNode): string[] {
  const { user, port, bastion } = spec.ssh ?? {};
  return [user ? ["-l", user] : [], port ? ["-p", String(port)] : [], bastion ? ["-J", bastion] : []].flat();
}

const quoted = (path: string): string => `"${path.replaceAll(/["\\]/g, String.raw`\$&`)}"`;

/** Unlike options on the command line, a file reaches a jump host too. ssh takes the first value that it meets. */
function configFor({ configFile, insecureHostKey, hasFinalPass }: SshSettings, user = "root", key?: string): string {
  const hostKeys = insecureHostKey
    ? ["StrictHostKeyChecking no", "UserKnownHostsFile /dev/null", "GlobalKnownHostsFile /dev/null"]
    : ["StrictHostKeyChecking yes"];
  const fixed = [
    ...hostKeys,
    "UpdateHostKeys no",
    "BatchMode yes",
    "LogLevel ERROR",
    "ControlMaster no",
    "ForwardAgent no",
    "ForwardX11 no",
    "ClearAllForwardings yes",
    "RemoteCommand none",
    ...(key ? [`IdentityFile ${quoted(key.replaceAll("%", "%%"))}`] : []),
  ];
  const defaults = [`User ${user}`, "ConnectTimeout 15", "ServerAliveInterval 10"];
  // The defaults must be the last thing that ssh meets, also after the user's own `Match final`.
  const lines = [...fixed, ...includesFor(configFile), ...(hasFinalPass ? ["Match final all"] : []), ...defaults];
  return `${lines.join("\n")}\n`;
}

function includesFor(configFile: string | undefined): string[] {
  const files = configFile === undefined ? ["~/.ssh/config", "/etc/ssh/ssh_config"] : [quoted(configFile)];
  return files.map((file) => `Include ${file}`);
}

const SIGN_OF_FINAL_PASS = "HOLDSHORT_FINAL_PASS";

/**
 * A `Match final` of ours would start a second pass, in which the user's `Host` blocks also meet each HostName. That
 * could change where ssh goes. So ssh is asked whether it makes that pass anyway; `Match canonical` does not start one.
 */
export async function makesFinalPass(
  cluster: DeclaredCluster,
  settings: SshSettings,
  signal: AbortSignal,
): Promise<boolean> {
  const node = cluster.nodes.find((one) => !isLocal(one));
  if (!node) return false;
  const lines = [...includesFor(settings.configFile), "Match canonical all", `SendEnv ${SIGN_OF_FINAL_PASS}`];
  const args = ["-G", "-F", settings.folder.write("config", `${lines.join("\n")}\n`), "--", node.host];
  const result = await runProgram("ssh", args, { timeoutSeconds: 15, signal });
  return result.failure === undefined && result.stdout.includes(SIGN_OF_FINAL_PASS);
}
