import { admit, tick } from "../meter.js";
import { search } from "./order.js";
import type { Value } from "./value.js";

/** A map whose keys are Rego values, equal as Rego has it: 1 and 1.0 are one key, 1 and "1" are two. */
export class ValueMap<Item extends {} | null> {
  readonly #byString = new Map<string, Item>();
  readonly #otherKeys: Value[] = [];
  readonly #otherItems: Item[] = [];

  get size(): number {
    return this.#byString.size + this.#otherKeys.length;
  }

  get(key: Value): Item | undefined {
    if (typeof key === "string") return this.#byString.get(key);
    const index = search(this.#otherKeys, key);
    return index < 0 ? undefined : this.#otherItems[index];
  }

  set(key: Value, item: Item): Item {
    admit(this.size);
    if (typeof key === "string") {
      this.#byString.set(key, item);
      return item;
    }
    const index = search(this.#otherKeys, key);
    if (index >= 0) return (this.#otherItems[index] = item);
    tick((this.#otherKeys.length - ~index) >> 8);
    this.#otherKeys.splice(~index, 0, key);
    this.#otherItems.splice(~index, 0, item);
    return item;
  }

  /** In no promised order. */
  entries(): [Value, Item][] {
    const entries: [Value, Item][] = [...this.#byString];
    for (const [index, item] of this.#otherItems.entries()) entries.push([this.#otherKeys[index] ?? null, item]);
    return entries;
  }
}
