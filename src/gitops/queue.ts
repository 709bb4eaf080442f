import type { Application, Controller } from "./application.js";
import type { Followed } from "./site.js";

interface Waiting {
  application: Application;
  /** In which order it came. */
  number: number;
  rank: number;
}

/** The applications of a site that are still to be followed. Each is looked at again only if what it awaits arrives. */
export class ApplicationQueue {
  readonly #byRank = new Map<number, Set<Waiting>>();
  readonly #byAwaited = new Map<string, Set<Waiting>>();
  #count = 0;

  constructor(private readonly controller: Controller) {}

  add(applications: readonly Application[]): void {
    for (const application of applications) {
      const waiting = { application, number: this.#count++, rank: 0 };
      this.#rank(waiting);
      for (const name of this.controller.awaitedBy?.(application.declaration) ?? [])
        addTo(this.#byAwaited, name, waiting);
    }
  }

  /** Takes out those that are the most ready. None if all are done. */
  next(): Application[] {
    const ranks = [...this.#byRank].flatMap(([rank, same]) => (same.size > 0 ? rank : []));
    const lowest = Math.min(...ranks);
    const ready = [...(this.#byRank.get(lowest) ?? [])];
    this.#byRank.delete(lowest);
    return ready.toSorted((a, b) => a.number - b.number).map(({ application }) => application);
  }

  /** For applications that their site has taken in. */
  notice(followed: readonly Followed[]): void {
    const objects = followed.flatMap(({ declaration, delivery }) => [declaration, ...(delivery?.objects ?? [])]);
    for (const name of new Set(objects.map(({ ref }) => ref.name)))
      for (const waiting of this.#byAwaited.get(name) ?? [])
        if (this.#byRank.get(waiting.rank)?.delete(waiting)) this.#rank(waiting);
  }

  #rank(waiting: Waiting): void {
    waiting.rank = this.controller.readiness?.(waiting.application) ?? 0;
    addTo(this.#byRank, waiting.rank, waiting);
  }
}

function addTo<Key>(sets: Map<Key, Set<Waiting>>, key: Key, waiting: Waiting): void {
  sets.set(key, (sets.get(key) ?? new Set<Waiting>()).add(waiting));
}
