import * as fc from "fast-check";

export interface Random {
  below: (limit: number) => number;
  pick: <Item>(items: readonly Item[]) => Item;
  times: <Item>(least: number, most: number, make: (index: number) => Item) => Item[];
}

/** For generators that keep state, such as the variables in scope. */
export function seededRandom(seed: number): Random {
  const numbers = fc.sample(fc.noBias(fc.infiniteStream(fc.nat(), { noHistory: true })), { seed, numRuns: 1 })[0];
  const below = (limit: number) => numbers.next().value % limit;
  return {
    below,
    pick: (items) => items[below(items.length)],
    times: (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index)),
  };
}
