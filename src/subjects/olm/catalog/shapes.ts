import { anything, base64, each, int64, list, strictly, string, strings, struct } from "../../../schema/shape.js";
import type { Shape } from "../../../schema/shape.js";
import { apiServiceDefinitions, crdDescriptions, listingFields } from "../csv-shape.js";

// opm turns YAML into JSON before it decodes, so an unquoted number is never taken for a string.
function asJson<T>(shape: Shape<T>): Shape<T> {
  return strictly(shape, { ignoresCase: true });
}

const header = each({ ...string, onNull: "refuse" }, "schema", "package", "name");
const properties = list(struct({ type: string, value: { ...anything, onNull: "keep" } }));

export const headerShape = asJson(struct(header));

export const packageShape = asJson(
  struct({
    ...header,
    ...each(string, "defaultChannel", "description"),
    icon: struct({ base64data: base64, mediatype: string }),
    properties,
  }),
);

export const channelShape = asJson(
  struct({
    ...header,
    entries: list(struct({ ...each(string, "name", "replaces", "skipRange"), skips: strings })),
    properties,
  }),
);

export const bundleShape = asJson(
  struct({ ...header, image: string, properties, relatedImages: list(struct(each(string, "name", "image"))) }),
);

export const deprecationsShape = asJson(
  struct({ ...header, entries: list(struct({ reference: struct(each(string, "schema", "name")), message: string })) }),
);

export const packagePropertyShape = asJson(struct(each(string, "packageName", "version", "release")));
export const objectPropertyShape = asJson(struct({ data: base64 }));

const gvk = struct(each(string, "group", "version", "kind"));
const csvMetadata = struct({ ...listingFields, crdDescriptions, apiServiceDefinitions });

/** Any other type of property may have any value. */
export const PROPERTY_SHAPES = new Map<string, Shape<unknown>>([
  ["olm.package", packagePropertyShape],
  ["olm.package.required", asJson(struct(each(string, "packageName", "versionRange")))],
  ["olm.gvk", asJson(gvk)],
  ["olm.gvk.required", asJson(gvk)],
  ["olm.bundle.object", objectPropertyShape],
  ["olm.csv.metadata", asJson(csvMetadata)],
  ["olm.channel", asJson(struct({ channelName: string, priority: int64 }))],
]);
