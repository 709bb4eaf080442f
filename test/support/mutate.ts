import type { Random } from "./random.js";

const ANYWHERE = [
  ...Array.from("\0\t\n\r \"'\\#%*,-./:=@[]_{}019aZé\u00A0\u2028\uFEFF\uD800😀"),
  "__proto__",
  "constructor",
  "9".repeat(25),
  "1e999",
  "-0",
];

/** A few small changes to one of the samples: a cut, a repeat, a piece of another sample, or one of the `pieces`. */
export function mutate({ below, pick }: Random, samples: readonly string[], pieces: readonly string[] = []): string {
  let text = pick(samples);
  const part = (of) => {
    const start = below(of.length + 1);
    return of.slice(start, start + below(pick([3, 12, 80])));
  };
  const additions = [
    () => "",
    () => pick(ANYWHERE),
    () => pick(pieces.length > 0 ? pieces : ANYWHERE),
    () => pick(pieces.length > 0 ? pieces : ANYWHERE),
    () => part(pick(samples)),
    () => part(text).repeat(below(40) === 0 ? 700 : 2),
  ];
  for (let changes = pick([1, 1, 1, 2, 3, 6]); changes > 0; changes--) {
    // Half of the changes replace a whole word, which more often leaves something that parses.
    const at = below(text.length + 1);
    const [before, after] = [text.slice(0, at), text.slice(at)];
    const [head, tail] =
      below(2) === 0
        ? [before, after.slice(pick([0, 0, 1, 4]))]
        : [before.slice(0, at - /\w*$/.exec(before.slice(-30))[0].length), after.replace(/^\w+/, "")];
    text = head + pick(additions)() + tail;
  }
  return text;
}

const ODD_SCALARS = [null, true, 0, -1, 0.5, 2 ** 31, 1e30, "", "constructor"];
const ODD_VALUES = [...ODD_SCALARS, [], {}, [null], [{}], [[]], { a: null }, { "": "" }, { toString: 1 }];

function* slotsIn(value) {
  if (value === null || typeof value !== "object") return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* slotsIn(value[key]);
  }
}

/** A copy in which a few values are garbled, dropped, doubled, renamed, or swapped for another of any type. */
export function damage(random: Random, whole: any, pieces: readonly string[] = []): any {
  const copy = JSON.parse(JSON.stringify(whole));
  for (let changes = random.pick([1, 1, 2, 4]); changes > 0; changes--) {
    const slots = [...slotsIn(copy)];
    if (slots.length === 0) break;
    const [[holder, key], [otherHolder, otherKey]] = [random.pick(slots), random.pick(slots)];
    const value = holder[key];
    if (!Array.isArray(holder) && random.below(10) === 0) {
      const name = random.pick([otherKey, mutate(random, [key], pieces)]);
      delete holder[key];
      // An assignment would take __proto__ for the prototype.
      Object.defineProperty(holder, name, { value, enumerable: true, writable: true, configurable: true });
      continue;
    }
    holder[key] = random.pick([
      () => (typeof value === "string" ? mutate(random, [value], pieces) : undefined),
      () =>
        Array.isArray(value)
          ? [...value, ...structuredClone(value)]
          : mutate(random, [typeof value === "string" ? value : (JSON.stringify(value) ?? "")], pieces),
      () => structuredClone(random.pick(ODD_VALUES)),
      () => structuredClone(otherHolder[otherKey]),
    ])();
  }
  return JSON.parse(JSON.stringify(copy));
}

/** As `damage`, for a Kubernetes object. Its type stays. */
export const damageObject = (random: Random, { apiVersion, kind, ...body }: any, pieces?: readonly string[]) => ({
  ...damage(random, body, pieces),
  apiVersion,
  kind,
});

/** A copy with a few bytes changed, and sometimes cut short. */
export function damageBytes({ below, pick }: Random, bytes: Uint8Array): Buffer {
  const copy = Buffer.from(bytes);
  for (let changes = pick([1, 1, 2, 5]); changes > 0; changes--) {
    const at = below(copy.length);
    copy[at] = pick([0, 0x7f, 0x80, 0xff, below(256), copy[at] + 1, copy[at] ^ (1 << below(8))]);
  }
  return below(10) === 0 ? copy.subarray(0, below(copy.length)) : copy;
}
