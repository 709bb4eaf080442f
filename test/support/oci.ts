import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { writeTar } from "../../src/input/archive.js";
import { serve } from "./serve.js";

export const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
export const INDEX_TYPE = "application/vnd.oci.image.index.v1+json";
export const ARTIFACT_TYPE = "application/vnd.cnab.kubernetes.manifest.config.v1+json";

const bytesOf = (content) =>
  Buffer.from(typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));

export const tgz = (files) =>
  gzipSync(writeTar(new Map(Object.entries(files).map(([name, content]) => [name, bytesOf(content)])), 0o644));

/** Blobs and manifests, which can be served, pushed to a real registry, or packed into a thick bundle. */
export class Content {
  blobs = new Map();
  manifests = new Set<string>();
  tags = new Map();

  blob(content, mediaType, rest = {}) {
    const bytes = bytesOf(content);
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    this.blobs.set(digest, bytes);
    return { mediaType, digest, size: bytes.length, ...rest };
  }

  #manifest(mediaType, fields) {
    const descriptor = this.blob({ schemaVersion: 2, mediaType, ...fields }, mediaType);
    this.manifests.add(descriptor.digest);
    return descriptor;
  }

  manifest(config, layers = []) {
    return this.#manifest(MANIFEST_TYPE, { config, layers });
  }

  index(manifests) {
    return this.#manifest(INDEX_TYPE, { manifests });
  }

  image(layers: any[] = [{}], platform = "linux/amd64") {
    const [os, architecture] = platform.split("/");
    const config = this.blob({ os, architecture }, "application/vnd.oci.image.config.v1+json");
    const blobs = layers.map((files) => this.blob(tgz(files), "application/vnd.oci.image.layer.v1.tar+gzip"));
    return { ...this.manifest(config, blobs), platform: { os, architecture } };
  }

  artifact(text, type = ARTIFACT_TYPE) {
    const annotations = { "org.opencontainers.image.title": "manifest.yaml" };
    return this.manifest(this.blob({ schemaVersion: "v1" }, type), [
      this.blob(text, "application/yaml", { annotations }),
    ]);
  }

  /** As cnab-to-oci lays one out. */
  bundle(descriptor, installer, artifact) {
    const typed = (entry, type, more = {}) => ({ ...entry, annotations: { "io.cnab.manifest.type": type, ...more } });
    return this.index([
      typed(this.manifest(this.blob(descriptor, "application/vnd.cnab.config.v1+json")), "config"),
      typed(installer, "invocation"),
      typed(artifact, "component", { "io.cnab.component.name": "io.kubernetes.manifest" }),
    ]);
  }

  tag(name, { digest }) {
    this.tags.set(name, digest);
    return this;
  }

  answer = ({ pathname }): [number, unknown?] => {
    const name = pathname.split("/").at(-1);
    const bytes = this.blobs.get(this.tags.get(name) ?? name);
    return bytes ? [200, bytes] : [404];
  };

  /** Under every repository name, until the test ends. Returns the host. */
  async serve() {
    return new URL(await serve(this.answer)).host;
  }

  async push(host, repository, headers = {}) {
    const base = `http://${host}/v2/${repository}`;
    const put = async (url, body, type) => {
      const reply = await fetch(url, { method: "PUT", body, headers: { ...headers, "content-type": type } });
      if (reply.status !== 201) throw new Error(`${url}: ${await reply.text()}`);
    };
    for (const [name, digest] of [...[...this.blobs.keys()].map((one) => [one, one]), ...this.tags]) {
      const bytes = this.blobs.get(digest);
      if (this.manifests.has(digest)) await put(`${base}/manifests/${name}`, bytes, JSON.parse(bytes).mediaType);
      else {
        const upload = await fetch(`${base}/blobs/uploads/`, { method: "POST", headers });
        await put(`${upload.headers.get("location")}&digest=${digest}`, bytes, "application/octet-stream");
      }
    }
  }

  thick(descriptor, more = {}) {
    const blobs = [...this.blobs].map(([digest, bytes]) => [
      `artifacts/layout/blobs/${digest.replace(":", "/")}`,
      bytes,
    ]);
    return tgz({ "bundle.json": descriptor, ...Object.fromEntries(blobs), ...more });
  }
}
