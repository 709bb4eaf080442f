// The API server's units of cost. It uses the same ones to estimate a CRD's rule and to meter a running expression.

export const LIST_COST = 10;
export const MAP_COST = 30;

/** Nothing times no bound is nothing. */
export const product = (a: number, b: number): number => (a === 0 || b === 0 ? 0 : a * b);

/** Going through ten characters costs as much as one step. A tenth is inexact, and must round as on the server. */
export const scan = (characters: number): number => Math.ceil(characters * 0.1);

export const search = (text: number, pattern: number): number => product(scan(text + 1), Math.ceil(pattern / 4));

/** For a function that works through so many items to make a list. */
export const makeList = (items: number): number => items + 1 + LIST_COST;

/** Sorting is priced as if each item were compared with each. */
export const comparePairs = (items: number, areText: boolean): number => items * items * (areText ? 2.1 : 2);

type Price = (first: number, second: number) => number;

const each = (names: string, price: Price): [string, Price][] => names.split(" ").map((name) => [name, price]);

/** The functions that Kubernetes prices itself, by the sizes of their first two arguments. */
export const KUBERNETES_PRICES: ReadonlyMap<string, Price> = new Map([
  ...each("lowerAscii upperAscii substring trim url ip isIP cidr isCIDR quantity isQuantity semver isSemver", scan),
  ...each("replace split ip.isCanonical", (text) => scan(2 * text)),
  ...each("find findAll", search),
]);

const QUANTITY_PRICED_SINCE = 30;

/** Whether this minor release has the function, but charges only one step for it. */
export function isUnpricedIn(release: number, name: string): boolean {
  return release < QUANTITY_PRICED_SINCE && (name === "quantity" || name === "isQuantity");
}

/** The functions that the language prices, by the sizes of their first two arguments. */
export const LANGUAGE_PRICES: ReadonlyMap<string, Price> = new Map([
  ...each("format strings.quote", scan),
  ...each("contains", (text, part) => product(scan(text), scan(part))),
  ...each("sets.contains sets.intersects", (a, b) => 1 + product(a, b)),
  ...each("sets.equivalent", (a, b) => 1 + 2 * product(a, b)),
]);

/** These go through a list once. */
export const LIST_SCANS: ReadonlySet<string> = new Set("isSorted sum min max indexOf lastIndexOf includes".split(" "));
