import { anything, boolean, each, int64, list, map, strictly, string, struct } from "../../schema/shape.js";
import type { Decoded, Shape } from "../../schema/shape.js";

// The types that CNAB's bundle schema asks for. It takes null for none of them.

const given = <T>(shape: Shape<T>): Shape<T> => ({ ...shape, onNull: "refuse" });
const text = given(string);
const flag = given(boolean);
const texts = given(list(text));

const imageFields = {
  ...each(text, "image", "imageType", "contentDigest", "mediaType"),
  size: given(int64),
  labels: given(map(text)),
};
const image = given(struct(imageFields));
const target = each(text, "env", "path");
const parameter = given(
  struct({
    ...each(text, "definition", "description"),
    destination: given(struct(target)),
    required: flag,
    applyTo: texts,
  }),
);
const credential = given(struct({ ...target, description: text, required: flag, applyTo: texts }));
const output = given(struct({ ...each(text, "definition", "path", "description"), applyTo: texts }));

export const BUNDLE_FIELDS = {
  ...each(string, "schemaVersion", "name", "version", "description", "license"),
  keywords: list(text),
  maintainers: list(given(struct(each(text, "name", "email", "url")))),
  invocationImages: list(image),
  images: map(given(struct({ ...imageFields, description: text }))),
  definitions: map(anything),
  parameters: map(parameter),
  credentials: map(credential),
  outputs: map(output),
  actions: map(given(struct({ ...each(text, "title", "description"), ...each(flag, "modifies", "stateless") }))),
  custom: map(anything),
  requiredExtensions: list(text),
};

export const BUNDLE = strictly(struct(BUNDLE_FIELDS), { ignoresCase: false });

export type BundleValue = Decoded<typeof BUNDLE>;
export type ImageEntry = Decoded<typeof image>;
