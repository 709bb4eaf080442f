import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Agent, request } from "undici";
import { until } from "../../../scripts/control-plane.mjs";
import type { ControlPlane } from "../../../scripts/control-plane.mjs";
import type { ApplyMethod } from "../../../src/objects/choices.js";
import { ApiSchema } from "./schema.js";

export interface Answer {
  isAccepted: boolean;
  message: string;
  /** What the server made of the object, if it took it. */
  result?: any;
}

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Asks a real kube-apiserver what it says to an object. */
export class Server {
  api!: ApiSchema;
  version!: string;
  readonly #plane: ControlPlane;
  readonly #dispatcher: Agent;

  private constructor(plane: ControlPlane) {
    this.#plane = plane;
    this.#dispatcher = new Agent({ connect: { ca: readFileSync(plane.authority) } });
  }

  static async connect(plane: ControlPlane): Promise<Server> {
    const server = new Server(plane);
    server.api = new ApiSchema((await server.#send("GET", "/openapi/v2")).result);
    server.version = (await server.#send("GET", "/version")).result.gitVersion;
    return server;
  }

  async #send(method, path: string, body?: unknown, type = "application/json"): Promise<Answer> {
    const send = () =>
      request(this.#plane.server + path, {
        method,
        dispatcher: this.#dispatcher,
        headers: {
          authorization: `Bearer ${this.#plane.tokens.admin}`,
          "content-type": type,
          accept: "application/json",
        },
        body: body === undefined ? undefined : JSON.stringify(body),
      });
    // The server closes a connection that has been idle, and one whose request made it panic.
    const reply = await send()
      .catch(send)
      .catch((error) => (error.code === "UND_ERR_SOCKET" ? undefined : Promise.reject(error)));
    if (!reply) return { isAccepted: false, message: "the server closed the connection" };
    const text = await reply.body.text();
    if (reply.statusCode < 300) return { isAccepted: true, message: "", result: JSON.parse(text) };
    return { isAccepted: false, message: text.startsWith("{") ? JSON.parse(text).message : text };
  }

  #collection(object): string {
    return this.api.routeOf(object).path.replace("{namespace}", object.metadata?.namespace || "default");
  }

  #address(object): string {
    return `${this.#collection(object)}/${encodeURIComponent(object.metadata.name)}`;
  }

  #write(object, method: "create" | "server-side", dryRun: string): Promise<Answer> {
    const query = `?fieldValidation=Strict&fieldManager=kubectl${dryRun}`;
    if (method === "create") return this.#send("POST", this.#collection(object) + query, object);
    return this.#send("PATCH", `${this.#address(object)}${query}&force=true`, object, "application/apply-patch+yaml");
  }

  dryRun(object, method: "create" | "server-side"): Promise<Answer> {
    return this.#write(object, method, "&dryRun=All");
  }

  /** Really stores it, as that method leaves it. */
  store(object, method: ApplyMethod): Promise<Answer> {
    if (callsOut(object)) throw new Error(`${object.kind} ${object.metadata.name} has a URL, and must not be stored`);
    if (method !== "client-side") return this.#write(object, method, "");
    const annotations = { ...object.metadata.annotations, [LAST_APPLIED]: JSON.stringify(object) };
    return this.#write({ ...object, metadata: { ...object.metadata, annotations } }, "create", "");
  }

  read(object): Promise<Answer> {
    return this.#send("GET", this.#address(object));
  }

  /** Some of a CRD's fields are fixed only from then on. */
  untilEstablished(crd): Promise<void> {
    const isEstablished = ({ type, status }) => type === "Established" && status === "True";
    return until(
      async () => (await this.read(crd)).result.status.conditions?.some(isEstablished) === true,
      () => `${crd.metadata.name} was not established`,
    );
  }

  /** As the volume controller would. */
  async markBound(claim): Promise<void> {
    const status = { phase: "Bound", capacity: { storage: claim.spec.resources.requests.storage } };
    await this.#send("PATCH", `${this.#address(claim)}/status`, { status }, "application/merge-patch+json");
  }

  /** No controller runs here to take finalizers off. */
  async remove(object): Promise<void> {
    const address = this.#address(object);
    const { result } = await this.#send("DELETE", `${address}?gracePeriodSeconds=0&propagationPolicy=Background`);
    if (!result?.metadata?.deletionTimestamp) return;
    if (object.kind === "Namespace") await this.#send("PUT", `${address}/finalize`, { ...result, spec: {} });
    if (result.metadata.finalizers && object.kind !== "CustomResourceDefinition")
      await this.#send("PATCH", address, { metadata: { finalizers: null } }, "application/merge-patch+json");
    // A CRD goes only when the server has removed its objects.
    if (object.kind === "CustomResourceDefinition")
      await until(
        async () => !(await this.read(object)).isAccepted,
        () => `${object.metadata.name} was not removed`,
      );
  }

  /** Client-side apply is kubectl's own work, so kubectl does it: for many objects at once, as it is slow to start. */
  async #kubectlApply(objects: readonly any[], ...flags: string[]): Promise<{ taken: string; errors: string }> {
    const home = dirname(this.#plane.kubeconfig);
    const folder = mkdtempSync(join(home, "apply-"));
    objects.forEach((object, index) => writeFileSync(join(folder, `case-${index}.json`), JSON.stringify(object)));
    const args = ["apply", ...flags, "-o=name", "-f=.", `--kubeconfig=${this.#plane.kubeconfig}`];
    const [taken, errors] = await new Promise<string[]>((resolve) =>
      execFile(
        "kubectl",
        [...args, `--cache-dir=${home}/cache`],
        { cwd: folder, maxBuffer: Infinity },
        (_, ...output) => resolve(output),
      ),
    );
    rmSync(folder, { recursive: true });
    return { taken, errors };
  }

  /** Whether each was taken. Their names must differ. Without the flags, kubectl reads the OpenAPI for each object. */
  async applyWithKubectl(objects: readonly any[]): Promise<boolean[]> {
    const { taken } = await this.#kubectlApply(objects, "--openapi-patch=false", "--validate=false");
    return objects.map(({ metadata }) => taken.includes(`/${metadata.name}\n`));
  }

  async dryRunWithKubectl(objects: readonly any[]): Promise<Answer[]> {
    if (objects.length === 0) return [];
    const { taken, errors } = await this.#kubectlApply(objects, "--dry-run=server");
    if (objects.length === 1) return [{ isAccepted: taken !== "", message: taken === "" ? errors.trim() : "" }];

    const refusals = new Map([...errors.matchAll(/"case-(\d+)\.json": (.*)/g)].map(([, n, text]) => [Number(n), text]));
    if (taken.split("\n").length - 1 + refusals.size === objects.length)
      return objects.map((_, index) => ({ isAccepted: !refusals.has(index), message: refusals.get(index) ?? "" }));
    // Some of its errors name no file.
    const open = objects.filter((_, index) => !refusals.has(index));
    const half = Math.ceil(open.length / 2);
    const answers = [
      ...(await this.dryRunWithKubectl(open.slice(0, half))),
      ...(await this.dryRunWithKubectl(open.slice(half))),
    ];
    return objects.map((_, index) =>
      refusals.has(index) ? { isAccepted: false, message: refusals.get(index) } : answers.shift(),
    );
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

/** Whether the server, once it had stored the object, might call an address that is written in it. */
export const callsOut = (object) =>
  /Webhook|CustomResourceDefinition/.test(object.kind) && JSON.stringify(object).includes('"url":');
