import { admit, tick } from "../meter.js";
import { compare, search } from "./order.js";
import { RegoSet } from "./value.js";
import type { Value } from "./value.js";

export const EMPTY_SET = new RegoSet([]);

/** Of equal items the first is kept. */
export function setOf(items: readonly Value[]): RegoSet {
  if (items.length < 2) return items.length === 0 ? EMPTY_SET : new RegoSet(items);
  tick(items.length);
  const members: Value[] = [];
  for (const item of items.toSorted(compare))
    if (members.length === 0 || compare(members.at(-1) ?? null, item) !== 0) members.push(item);
  return new RegoSet(members);
}

export function has(set: RegoSet, value: Value): boolean {
  return search(set.members, value) >= 0;
}

export function union(a: RegoSet, b: RegoSet): RegoSet {
  admit(a.members.length + b.members.length);
  return setOf([...a.members, ...b.members]);
}

export function intersection(a: RegoSet, b: RegoSet): RegoSet {
  const [smaller, larger] = a.members.length <= b.members.length ? [a, b] : [b, a];
  return filterSet(smaller, (member) => has(larger, member));
}

export function difference(a: RegoSet, b: RegoSet): RegoSet {
  return filterSet(a, (member) => !has(b, member));
}

export function filterSet(set: RegoSet, keeps: (member: Value) => boolean): RegoSet {
  tick(set.members.length);
  return new RegoSet(set.members.filter(keeps));
}

const FIRST_THINNING = 1024;

/** Collects members one by one. Repeats are dropped now and then, so that they cannot fill memory. */
export class SetBuilder {
  #items: Value[] = [];
  #thinAt = FIRST_THINNING;
  #finished: RegoSet | undefined;

  add(item: Value): void {
    this.#finished = undefined;
    if (this.#items.push(item) < this.#thinAt) return;
    this.#items = [...setOf(this.#items).members];
    admit(this.#items.length);
    this.#thinAt = Math.max(FIRST_THINNING, this.#items.length * 3);
  }

  finish(): RegoSet {
    return (this.#finished ??= setOf(this.#items));
  }
}
