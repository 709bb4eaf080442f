// Go reads a missing digit as zero, so "." and "Mi" are quantities.
const QUANTITY = /^[+-]?\d*(?:\.\d*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,18})?$/;

/** A resource quantity such as `100m`, `1.5Gi` or `2e3`. */
export function isQuantity(text: string): boolean {
  const trimmed = text.replace(/^ +/, "").replace(/(?<! ) +$/, "");
  return trimmed !== "" && QUANTITY.test(trimmed);
}

const PARTS = /^([+-]?)(\d*)\.?(\d*)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;

/** In billionths, which is as fine as Kubernetes goes. Undefined for what is no quantity. */
export function quantityValue(value: unknown): bigint | undefined {
  const text = typeof value === "string" || typeof value === "number" || typeof value === "bigint" ? String(value) : "";
  const [, sign = "", whole = "", fraction = "", binary, decimal, exponent = "0"] = PARTS.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  const power = 9 - fraction.length + (decimal ? 3 * ("num kMGTPE".indexOf(decimal) - 3) : Number(exponent));
  const digits = BigInt(sign + whole + fraction) * 1024n ** BigInt(binary ? "KMGTPE".indexOf(binary) + 1 : 0);
  return power >= 0 ? digits * 10n ** BigInt(power) : digits / 10n ** BigInt(-power);
}
