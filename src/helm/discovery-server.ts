import { once } from "node:events";
import { createServer } from "node:http";
import { groupBy, unique } from "../core/collections.js";
import { errorMessage, LookupError } from "../core/errors.js";
import type { Value } from "../core/value.js";
import type { ServedKind } from "./capabilities.js";

// `helm template` adds every API that it has ever known to .Capabilities, removed ones too. Only from a server does it
// take the list as it is. This one tells a version and a list of kinds, and holds no object, so `lookup` finds nothing.

export interface DiscoveryServer {
  /** The text of a kubeconfig that leads to it. */
  kubeconfig: string;
  close(): void;
}

/** `version` is such as 1.31.0. Throws a `LookupError`. */
export async function serveDiscovery(
  version: string,
  kinds: readonly ServedKind[],
  onLookup?: () => void,
): Promise<DiscoveryServer> {
  const [major = "", minor = ""] = version.split(".");
  const groups = describeGroups(kinds);

  const server = createServer(({ url = "", headers }, response) => {
    const [path = ""] = url.split("?");
    const send = (status: number, body: Value, type = "application/json"): void =>
      void response.writeHead(status, { "content-type": type }).end(JSON.stringify(body));
    if (path === "/version") return send(200, { major, minor, gitVersion: `v${version}` });
    // Each release of helm asks for the version of this list that it knows. A `lookup` that ends here asks for none.
    const [, format] = /;v=(v2\w*)/.exec(headers.accept ?? "") ?? [];
    if (format && (path === "/api" || path === "/apis")) {
      const items = groups.filter(({ metadata }) => (metadata.name === "") === (path === "/api"));
      const type = `application/json;g=apidiscovery.k8s.io;v=${format};as=APIGroupDiscoveryList`;
      return send(200, { apiVersion: `apidiscovery.k8s.io/${format}`, kind: "APIGroupDiscoveryList", items }, type);
    }
    // `lookup` asks for this first. With an error it would fail for a kind that the real cluster may well have.
    const [, groupVersion] = /^\/(?:api|apis(?=\/[^/]+\/))\/((?:[^/]+\/)?v\d\w*)$/.exec(path) ?? [];
    if (groupVersion) onLookup?.();
    if (groupVersion) return send(200, { apiVersion: "v1", kind: "APIResourceList", groupVersion, resources: [] });
    return send(404, { apiVersion: "v1", kind: "Status", status: "Failure", reason: "NotFound", code: 404 });
  });

  await once(server.listen(0, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new LookupError(`helm cannot be told the target's APIs without a port on loopback: ${errorMessage(error)}`);
  });
  const address = server.address();
  const port = typeof address === "object" ? address?.port : undefined;
  return {
    kubeconfig: JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      "current-context": "target",
      clusters: [{ name: "target", cluster: { server: `http://127.0.0.1:${port}` } }],
      contexts: [{ name: "target", context: { cluster: "target" } }],
    }),
    close: () => server.close().closeAllConnections(),
  };
}

function describeGroups(kinds: readonly ServedKind[]): { metadata: { name: string }; versions: Value[] }[] {
  const versions = [...groupBy(kinds, ({ apiVersion }) => apiVersion)].map(([apiVersion, own]) => {
    const slash = apiVersion.indexOf("/");
    const [group, version] = [apiVersion.slice(0, Math.max(slash, 0)), apiVersion.slice(slash + 1)];
    const names = unique(own.map(({ kind }) => kind)).filter(Boolean);
    // Nothing is ever stored here, so the scope and the plural need not be the real ones.
    const resources = names.map((kind) => ({
      resource: `${kind.toLowerCase()}s`,
      responseKind: { group, version, kind },
      scope: "Namespaced",
      verbs: ["get", "list"],
    }));
    return { group, version, resources };
  });
  return [...groupBy(versions, ({ group }) => group)].map(([name, own]) => ({
    metadata: { name },
    versions: own.map(({ version, resources }) => ({ version, resources, freshness: "Current" })),
  }));
}
