/** `Map.groupBy`, which Node 20 lacks. Groups and their members keep the order of `items`. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Each item whose key an earlier item already had. */
export function* repeats<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Generator<Item> {
  const seen = new Set<string>();
  for (const item of items) {
    const key = keyOf(item);
    if (seen.has(key)) yield item;
    seen.add(key);
  }
}

/** Makes a test that holds for each key once. */
export function isFirstTime(): (key: string) => boolean {
  const seen = new Set<string>();
  return (key) => {
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** Computes a value at the first call only. */
export function once<Result>(compute: () => Result): () => Result {
  let cell: { result: Result } | undefined;
  return () => (cell ??= { result: compute() }).result;
}

/** Computes the result for each key once. */
export function remember<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const cells = new Map<Key, { result: Result }>();
  return (key) => {
    let cell = cells.get(key);
    if (!cell) cells.set(key, (cell = { result: compute(key) }));
    return cell.result;
  };
}

const MOST_REMEMBERED = 500;

/** Keeps the results for recent keys, in bounded memory. */
export function rememberRecent<Result>(compute: (key: string) => Result): (key: string) => Result {
  const cells = new Map<string, { result: Result }>();
  return (key) => {
    let cell = cells.get(key);
    if (!cell) {
      if (cells.size >= MOST_REMEMBERED) cells.clear();
      cells.set(key, (cell = { result: compute(key) }));
    }
    return cell.result;
  };
}

/** As `remember`, for as long as the key lives. */
export function weaklyRemember<Key extends object, Result extends object>(
  compute: (key: Key) => Result,
): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (!result) results.set(key, (result = compute(key)));
    return result;
  };
}
