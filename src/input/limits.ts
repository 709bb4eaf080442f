const MIB = 1024 * 1024;

/** Past one of these the input is not judged. Below them, time and memory grow in step with it. */
export const LIMITS = {
  fileBytes: 256 * MIB,
  documentBytes: 64 * MIB,
  nesting: 500,
  aliasNodes: 1_000_000,
  archiveBytes: 256 * MIB,
  archiveEntries: 100_000,
} as const;

export const PAST_LIMIT: Record<keyof typeof LIMITS, string> = {
  fileBytes: "it is larger than the limit of 256 MiB for one file",
  documentBytes: "a document is larger than the limit of 64 MiB",
  nesting: "a document is nested deeper than the limit of 500 levels",
  aliasNodes: "aliases add more than the limit of 1,000,000 nodes to a document",
  archiveBytes: "it unpacks to more than the limit of 256 MiB",
  archiveEntries: "it has more than the limit of 100,000 entries",
};
