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
