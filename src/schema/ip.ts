import { isIPv6 } from "node:net";

// IP addresses and CIDR blocks, as Go reads them.

/** Addresses from `first` to `last`. A single address is a range too. */
export interface Range {
  bits: 32 | 128;
  first: bigint;
  last: bigint;
}

/** As that of node:net, which takes longer to load than a policy takes to compile. */
export function isIPv4(text: string): boolean {
  return /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){4}$/.test(`${text}.`);
}

const hexOfIPv4 = (text: string): string => Buffer.from(text.split(".").map(Number)).toString("hex");

export function readAddress(text: string): Range | undefined {
  if (isIPv4(text)) return block(32, BigInt(`0x${hexOfIPv4(text)}`), 32);
  if (!text.includes(":") || !isIPv6(text) || text.includes("%")) return undefined;
  const [head = "", tail = ""] = text.split("::").map((half) =>
    half
      .split(":")
      .map((group) => (isIPv4(group) ? hexOfIPv4(group) : group.padStart(4, "0")))
      .join(""),
  );
  return block(128, BigInt(`0x${head.padEnd(32 - tail.length, "0")}${tail}`), 128);
}

/** To Go, ::ffff:10.0.0.1 is 10.0.0.1. */
function block(bits: Range["bits"], address: bigint, prefix: number): Range {
  if (bits === 128 && address >> 32n === 0xffffn && prefix >= 96) return block(32, address & 0xffff_ffffn, prefix - 96);
  const hosts = (1n << BigInt(bits - prefix)) - 1n;
  return { bits, first: address & ~hosts, last: address | hosts };
}

export function readCidr(text: string): Range | undefined {
  const [, written = "", digits] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const address = readAddress(written);
  const prefix = Number(digits);
  if (!address || prefix > (isIPv4(written) ? 32 : 128)) return undefined;
  return isIPv4(written) || address.bits === 128
    ? block(address.bits, address.first, prefix)
    : block(128, (0xffffn << 32n) | address.first, prefix);
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.bits === inner.bits && outer.first <= inner.first && inner.last <= outer.last;
}

export function overlap(a: Range, b: Range): boolean {
  return contains(a, b) || contains(b, a);
}

export function formatAddress(bits: Range["bits"], address: bigint): string {
  const digits = address.toString(16).padStart(bits / 4, "0");
  // A URL's host is written in the one short form that Go uses too.
  return bits === 32
    ? Buffer.from(digits, "hex").join(".")
    : new URL(`http://[${digits.replaceAll(/.{4}(?!$)/g, "$&:")}]`).hostname.slice(1, -1);
}
