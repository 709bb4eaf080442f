const PREFIX = "operators.operatorframework.io.bundle.";

/** The keys of `metadata/annotations.yaml`. */
export const ANNOTATION = {
  mediaType: `${PREFIX}mediatype.v1`,
  manifests: `${PREFIX}manifests.v1`,
  metadata: `${PREFIX}metadata.v1`,
  package: `${PREFIX}package.v1`,
  channels: `${PREFIX}channels.v1`,
  defaultChannel: `${PREFIX}channel.default.v1`,
} as const;
