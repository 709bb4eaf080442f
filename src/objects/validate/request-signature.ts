import { constants, createPublicKey, verify } from "node:crypto";

/** One element of DER. */
interface Element {
  whole: Buffer;
  content: Buffer;
}

/** The elements that stand one after another in `bytes`. Throws if they do not end with it. */
function elementsOf(bytes: Buffer): Element[] {
  const elements: Element[] = [];
  for (let start = 0; start < bytes.length;) {
    const first = bytes.readUInt8(start + 1);
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const contentStart = start + 2 + lengthBytes;
    const end = contentStart + (first < 0x80 ? first : bytes.readUIntBE(start + 2, lengthBytes));
    if (end > bytes.length) throw new RangeError("an element is cut short");
    elements.push({ whole: bytes.subarray(start, end), content: bytes.subarray(contentStart, end) });
    start = end;
  }
  return elements;
}

const partsOf = (element: Element | undefined): Element[] => (element ? elementsOf(element.content) : []);
const identifierOf = (algorithm: Element | undefined): string => partsOf(algorithm)[0]?.content.toString("hex") ?? "";

const [RSA, ECDSA, SHA2] = ["2a864886f70d0101", "2a8648ce3d04", "6086480165030402"];
const RSA_PSS = `${RSA}0a`;

/** The key type and the digest of each algorithm that the server takes, by its object identifier. */
const ALGORITHMS = new Map<string, readonly [key: string, digest: string | null]>([
  [`${RSA}05`, ["rsa", "sha1"]],
  [`${RSA}0b`, ["rsa", "sha256"]],
  [`${RSA}0c`, ["rsa", "sha384"]],
  [`${RSA}0d`, ["rsa", "sha512"]],
  [`${RSA_PSS} ${SHA2}01`, ["rsa", "sha256"]],
  [`${RSA_PSS} ${SHA2}02`, ["rsa", "sha384"]],
  [`${RSA_PSS} ${SHA2}03`, ["rsa", "sha512"]],
  [`${ECDSA}01`, ["ec", "sha1"]],
  [`${ECDSA}0302`, ["ec", "sha256"]],
  [`${ECDSA}0303`, ["ec", "sha384"]],
  [`${ECDSA}0304`, ["ec", "sha512"]],
  ["2b6570", ["ed25519", null]],
]);
const CURVES = ["secp224r1", "prime256v1", "secp384r1", "secp521r1"];

/** Whether a PKCS #10 request in DER is signed by its own key, in a way that the API server can verify. */
export function isSelfSigned(request: Buffer): boolean {
  try {
    const [signed, algorithm, signature] = partsOf(elementsOf(request)[0]);
    const [, , publicKey] = partsOf(signed);
    if (!signed || !signature || !publicKey) return false;
    const isPss = identifierOf(algorithm) === RSA_PSS;
    const pssDigest = (): string => identifierOf(partsOf(partsOf(partsOf(algorithm)[1])[0])[0]);
    const [keyType, digest] = ALGORITHMS.get(isPss ? `${RSA_PSS} ${pssDigest()}` : identifierOf(algorithm)) ?? [];

    const key = createPublicKey({ key: publicKey.whole, format: "der", type: "spki" });
    if (key.asymmetricKeyType !== keyType) return false;
    if (keyType === "ec" && !CURVES.includes(key.asymmetricKeyDetails?.namedCurve ?? "")) return false;
    const padding = isPss && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
    // A bit string starts with its number of unused bits.
    return verify(digest, signed.whole, { key, ...padding }, signature.content.subarray(1));
  } catch {
    return false;
  }
}
