import { randomBytes } from "node:crypto";

const DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** 48 bits of time and 80 random ones, in Crockford's base 32. */
export function ulid(time = Date.now()): string {
  const number = (BigInt(time) << 80n) | BigInt(`0x${randomBytes(10).toString("hex")}`);
  return number
    .toString(32)
    .padStart(26, "0")
    .replaceAll(/./g, (digit) => DIGITS.charAt(Number.parseInt(digit, 32)));
}
