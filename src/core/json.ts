/** As `JSON.stringify`, which refuses an integer past 2^53. */
export function stringify(value: unknown, indent: string): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const mark = crypto.randomUUID();
    const text = JSON.stringify(
      value,
      (_, part: unknown) => (typeof part === "bigint" ? `${mark}${part}` : part),
      indent,
    );
    return text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}
