// Go reads a missing digit as zero, so "." and "Mi" are quantities.
const QUANTITY = /^[+-]?\d*(?:\.\d*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,18})?$/;

/** A resource quantity such as `100m`, `1.5Gi` or `2e3`. */
export function isQuantity(text: string): boolean {
  const trimmed = text.replace(/^ +/, "").replace(/(?<! ) +$/, "");
  return trimmed !== "" && QUANTITY.test(trimmed);
}
