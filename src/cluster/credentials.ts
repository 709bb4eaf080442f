import { resolve } from "node:path";
import { isatty } from "node:tty";
import { LookupError } from "../core/errors.js";
import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import type { Connection } from "../host/http.js";
import { runProgram } from "../host/program.js";
import { noteInputs } from "../host/read-guard.js";
import { runOnTerminal } from "../host/terminal-program.js";
import { readFile } from "../input/files.js";
import { attempt, InputError } from "../input/input-error.js";
import { tryParseJson } from "../input/json.js";
import type { KubeContext, KubeconfigSection } from "./kubeconfig.js";

export interface Credentials {
  server: URL;
  connection: Connection;
  headers: Record<string, string | string[]>;
}

const PLUGIN_SECONDS = 120;

/** Throws a `LookupError`. */
export async function credentialsOf(
  { name, cluster, user }: KubeContext,
  onLog?: (text: string) => void,
): Promise<Credentials> {
  const written = stringAt(cluster.value, "server");
  const address = written.includes("://") ? written : `https://${written}`;
  if (!URL.canParse(address)) throw new LookupError(`the context ${name} has no valid server address`);
  const server = new URL(address);

  const ca = pemOf(cluster, "certificate-authority");
  const ownToken = tokenOf(user);
  const isSecure = server.protocol === "https:";
  // As kubectl does, ask a plugin only where there is nothing else, and send no credential in the clear.
  const hasOwn = ownToken || stringAt(user.value, "username") || pemOf(user, "client-certificate");
  const issued = hasOwn || !isSecure ? undefined : await runPlugin(user, cluster, ca, onLog);
  const tls = {
    ca,
    cert: stringAt(issued, "clientCertificateData") || pemOf(user, "client-certificate"),
    key: stringAt(issued, "clientKeyData") || pemOf(user, "client-key"),
    rejectUnauthorized: cluster.value["insecure-skip-tls-verify"] !== true,
    ...(stringAt(cluster.value, "tls-server-name") && { servername: stringAt(cluster.value, "tls-server-name") }),
  };
  const token = ownToken || stringAt(issued, "token") || (isSecure ? await providedToken(user) : "");
  const headers = { ...(isSecure && authorisation(token, user.value)), ...impersonation(user.value) };
  return { server, connection: { tls, proxy: stringAt(cluster.value, "proxy-url") || undefined }, headers };
}

async function providedToken(user: KubeconfigSection): Promise<string> {
  const provider = valueAt(user.value, "auth-provider");
  if (stringAt(provider, "name") !== "oidc") return stringAt(provider, "config", "id-token");
  return (await import("./oidc/id-token.js")).currentIdToken(user);
}

/** The file has the newer token, but one beside it will do if the file cannot be read. */
function tokenOf(user: KubeconfigSection): string {
  const written = stringAt(user.value, "token");
  try {
    return fileOf(user, "tokenFile")?.trim() || written;
  } catch (error) {
    if (written === "") throw error;
    return written;
  }
}

function authorisation(token: string, user: Value): Record<string, string> {
  if (/[^ -~]/.test(token))
    throw new LookupError("the token holds a character that no token has, such as a line break");
  if (token) return { authorization: `Bearer ${token}` };
  const username = stringAt(user, "username");
  return username
    ? { authorization: `Basic ${Buffer.from(`${username}:${stringAt(user, "password")}`).toString("base64")}` }
    : {};
}

function impersonation(user: Value): Credentials["headers"] {
  const strings = (value: Value | undefined): string[] => [value].flat().filter((one) => typeof one === "string");
  const extra = valueAt(user, "as-user-extra");
  const pairs = [
    ...Object.entries({ user: "as", uid: "as-uid", group: "as-groups" }).map(
      ([header, key]) => [header, valueAt(user, key)] as const,
    ),
    ...Object.entries(isMap(extra) ? extra : {}).map(
      ([key, values]) => [`extra-${encodeURIComponent(key)}`, values] as const,
    ),
  ];
  return Object.fromEntries(
    pairs
      .filter(([, value]) => strings(value).some(Boolean))
      .map(([header, value]) => [`impersonate-${header}`, strings(value)]),
  );
}

function fileOf({ value, folder }: KubeconfigSection, key: string): string | undefined {
  const file = stringAt(value, key);
  const bytes = file ? attempt(() => readFile(resolve(folder, file))) : undefined;
  if (bytes instanceof InputError)
    throw new LookupError(`the kubeconfig's ${key} ${file} cannot be read: ${bytes.message}`);
  return bytes && Buffer.from(bytes).toString();
}

function pemOf(section: KubeconfigSection, key: string): string | undefined {
  return Buffer.from(stringAt(section.value, `${key}-data`), "base64").toString() || fileOf(section, key);
}

/** The `status` of the credential that an exec plugin prints, if the user has one. */
async function runPlugin(
  { value, folder }: KubeconfigSection,
  cluster: KubeconfigSection,
  ca: string | undefined,
  onLog?: (text: string) => void,
): Promise<Value | undefined> {
  const plugin = valueAt(value, "exec");
  const command = stringAt(plugin, "command");
  if (!command) return undefined;

  const config = listAt(cluster.value, "extensions").find(
    (one) => stringAt(one, "name") === "client.authentication.k8s.io/exec",
  );
  const { extensions: _, "certificate-authority": __, ...about } = cluster.value;
  const clusterInfo = {
    ...about,
    ...(ca && { "certificate-authority-data": Buffer.from(ca).toString("base64") }),
    config: valueAt(config, "extension"),
  };
  const mode = stringAt(plugin, "interactiveMode");
  const interactive = mode !== "Never" && isatty(0);
  if (mode === "Always" && !interactive)
    throw new LookupError(`the credential plugin ${command} must prompt, but standard input is no terminal`);
  const spec = { interactive, ...(valueAt(plugin, "provideClusterInfo") === true && { cluster: clusterInfo }) };
  const env = {
    ...process.env,
    ...Object.fromEntries(listAt(plugin, "env").map((pair) => [stringAt(pair, "name"), stringAt(pair, "value")])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: stringAt(plugin, "apiVersion"), kind: "ExecCredential", spec }),
  };
  const args = listAt(plugin, "args").map((arg) => (typeof arg === "object" ? "" : String(arg)));
  const program = /[/\\]/.test(command) ? resolve(folder, command) : command;
  noteInputs(() => (program === command ? [] : [program]));
  const result = interactive
    ? runOnTerminal(program, args, env)
    : await runProgram(program, args, { timeoutSeconds: PLUGIN_SECONDS, env, onLog });
  if (result.failure !== undefined)
    throw new LookupError(
      `the credential plugin ${command} ${result.failure}. ${stringAt(plugin, "installHint")}`.replace(/\.?\s*$/, ""),
    );
  const status = valueAt(tryParseJson(result.stdout), "status");
  if (!stringAt(status, "token") && !stringAt(status, "clientKeyData"))
    throw new LookupError(`the credential plugin ${command} printed no credential`);
  return status;
}
