import { judgeCatalog } from "../../src/subjects/olm/catalog/judge.js";
import { asText } from "./bundle.js";
import { checkCases } from "./check-cases.js";
import { memoryFolder } from "./memory-folder.js";

const bundle = (name, version): any => ({
  schema: "olm.bundle",
  package: name,
  name: `${name}.v${version}`,
  image: `registry.example.com/${name}:${version}`,
  properties: [{ type: "olm.package", value: { packageName: name, version } }],
});

/** A valid catalog of one package, with three bundles in one channel. `b` is the newest. */
function drafted(change, name = "beacon") {
  const bundles = ["1.0.0", "1.1.0", "1.2.0"].map((version) => bundle(name, version));
  const entries: any[] = bundles.map((own, index) => ({ name: own.name, replaces: bundles[index - 1]?.name }));
  const pkg: any = { schema: "olm.package", name, defaultChannel: "stable" };
  const channel: any = { schema: "olm.channel", package: name, name: "stable", entries };
  const catalog = {
    pkg,
    channel,
    entries,
    b: bundles[2],
    identity: bundles[2].properties[0].value,
    documents: [pkg, channel, ...bundles],
    files: {},
    facts: { allowedRegistries: [], catalogVersion: null },
    text: () => catalog.documents.map((document) => `---\n${asText(document)}`).join(""),
  };
  change(catalog);
  return catalog;
}

export const catalogText = (change = (_: any): unknown => undefined, name = "beacon") => drafted(change, name).text();

export function judgeFbc(change = (_: any): unknown => undefined) {
  const { text, files, facts } = drafted(change);
  return judgeCatalog(memoryFolder("catalog", { "beacon/catalog.yaml": text(), ...files }), facts);
}

export const describeCheck = checkCases(judgeFbc);
