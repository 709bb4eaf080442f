/** The request itself is wrong, so nothing was judged. The command line exits 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Something that had to be looked up could not be. Its message becomes the reason of a failed skip. */
export class LookupError extends Error {
  override readonly name = "LookupError";
}
