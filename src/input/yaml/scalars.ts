// How Kubernetes resolves an unquoted scalar. It is neither YAML 1.1 nor 1.2, but what go-yaml 2 does.

export type Scalar = null | boolean | number | bigint | string;

const WORDS = new Map<string, Scalar>([
  ...spellings(true, "y", "yes", "on", "true"),
  ...spellings(false, "n", "no", "off", "false"),
  ...spellings(null, "null", "~"),
  ...[".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"].map((word) => [word, Infinity] as const),
  ...["-.inf", "-.Inf", "-.INF"].map((word) => [word, -Infinity] as const),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, Number.NaN] as const),
]);
const LONGEST_WORD = 5;

function spellings(value: Scalar, ...words: string[]): [string, Scalar][] {
  return words
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
    .map((spelling) => [spelling, value]);
}

const SMALL_INTEGER = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(?:(0x[\da-f]+|0o[0-7]+|0b[01]+|[1-9]\d*)|(0[0-7]*))$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
const INT64_MAX = 2n ** 63n - 1n;
const UINT64_MAX = 2n ** 64n - 1n;

export function resolvePlain(text: string): Scalar {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  // Only + - . and the digits can open a number; they lie between 0x2b and 0x39.
  const first = text.charCodeAt(0);
  return first >= 0x2b && first <= 0x39 ? (resolveInteger(text) ?? resolveFloat(text) ?? text) : text;
}

export function resolveInteger(text: string): number | bigint | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text);
  const match = INTEGER.exec(text.replaceAll("_", ""));
  if (!match || text.startsWith("_") || match[0].length > 128) return undefined;
  const [, sign, literal = `0o${match[3]}`] = match;
  const value = sign === "-" ? -BigInt(literal) : BigInt(literal);
  if (value < -INT64_MAX - 1n || value > (sign ? INT64_MAX : UINT64_MAX)) return undefined;
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) || value > INT64_MAX ? rounded : value;
}

function resolveFloat(text: string): number | undefined {
  const plain = text.replaceAll("_", "");
  if (!(text.startsWith(".") ? FRACTION.test(text) : FLOAT.test(plain))) return undefined;
  const value = Number(plain);
  return Number.isFinite(value) ? value : undefined;
}
