import { MissingFact } from "../core/check.js";
import { LookupError } from "../core/errors.js";

export type SavedFact = { value: unknown } | { failure: string };

/**
 * Everything that is looked up for one cluster passes through here, under a key. That is what makes a snapshot whole:
 * a replay runs the same code, and only the answers come from the file. Keys and values are part of its format.
 */
export class FactStore {
  readonly #facts = new Map<string, Promise<SavedFact>>();

  constructor(private readonly replayed?: Readonly<Record<string, SavedFact>>) {}

  get isReplay(): boolean {
    return this.replayed !== undefined;
  }

  /** `obtain` gives plain JSON, or throws a `LookupError`. It runs once for each key, and never in a replay. */
  async get<Fact>(key: string, obtain: () => Promise<Fact>): Promise<Fact | MissingFact> {
    const pending = this.#facts.get(key) ?? this.#find(key, obtain);
    this.#facts.set(key, pending);
    const fact = await pending;
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a key has one type, and a snapshot a checksum
    return "failure" in fact ? new MissingFact("failed", fact.failure) : (fact.value as Fact);
  }

  async #find(key: string, obtain: () => Promise<unknown>): Promise<SavedFact> {
    if (this.replayed)
      return (Object.hasOwn(this.replayed, key) && this.replayed[key]) || { failure: `the snapshot lacks "${key}"` };
    try {
      return { value: await obtain() };
    } catch (error) {
      if (error instanceof LookupError) return { failure: error.message };
      throw error;
    }
  }

  async all(): Promise<[string, SavedFact][]> {
    return Promise.all([...this.#facts].map(async ([key, fact]): Promise<[string, SavedFact]> => [key, await fact]));
  }
}
