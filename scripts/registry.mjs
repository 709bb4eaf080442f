import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts, until } from "./control-plane.mjs";

// Debian's docker-registry on loopback, for tests and benchmarks.

const CONFIG_TYPE = "application/vnd.cnab.kubernetes.manifest.config.v1+json";

/**
 * @typedef {object} Registry
 * @property {string} host
 * @property {(...args: string[]) => string} oras run in the registry's folder
 * @property {(name: string, manifest: string) => { image: string, contentDigest: string, size: number }} pushManifest
 * @property {() => Promise<void>} stop
 */

/**
 * @param {string} parent a folder for its data
 * @param {string} [passwords] the text of an htpasswd file
 * @returns {Promise<Registry>}
 */
export async function startRegistry(parent, passwords) {
  const folder = mkdtempSync(join(parent, "registry-"));
  const host = `127.0.0.1:${(await freePorts())[0]}`;
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: join(folder, "data") } },
    http: { addr: host },
    ...(passwords && { auth: { htpasswd: { realm: "test", path: join(folder, "passwords") } } }),
  };
  writeFileSync(join(folder, "config.yaml"), JSON.stringify(config));
  writeFileSync(join(folder, "passwords"), passwords ?? "");
  const child = spawn("docker-registry", ["serve", "config.yaml"], { cwd: folder, stdio: "ignore" });
  process.once("exit", () => child.kill("SIGKILL"));
  await once(child, "spawn");
  await until(
    () =>
      fetch(`http://${host}/v2/`).then(
        () => true,
        () => false,
      ),
    () => "docker-registry did not start",
  );

  /** @type {Registry["oras"]} */
  const oras = (...args) => execFileSync("oras", args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  return {
    host,
    oras,
    pushManifest(name, manifest) {
      const image = `${host}/${name}`;
      writeFileSync(join(folder, "manifest.yaml"), manifest);
      writeFileSync(join(folder, "config.json"), '{"schemaVersion":"v1"}');
      oras("push", "--plain-http", "--config", `config.json:${CONFIG_TYPE}`, image, "manifest.yaml:application/yaml");
      const { digest, size } = JSON.parse(oras("manifest", "fetch", "--plain-http", "--descriptor", image));
      return { image, contentDigest: digest, size };
    },
    async stop() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  };
}
