// What evaluations cost on the API server. That is not always one number: Go goes through a map in any order, for
// one. So the least and the most are both kept, and a limit that lies between them gives no verdict.

export interface Cost {
  least: number;
  most: number;
}

export const EXPRESSION_COST_LIMIT = 1_000_000;
/** For the rules of one object, or the validations of one policy. */
export const TOTAL_COST_LIMIT = 10_000_000;
export const CONDITIONS_COST_LIMIT = 2_500_000;

/** What the expressions that share a limit have cost so far. */
export class CostBudget {
  readonly spent: Cost = { least: 0, most: 0 };
  #isAnyInDoubt = false;

  /** Without `hasLibraryPrices`, each of Kubernetes' own functions costs one step. */
  constructor(
    readonly limit = TOTAL_COST_LIMIT,
    /** The minor release whose prices hold. */
    readonly release = Infinity,
    readonly hasLibraryPrices = true,
  ) {}

  /** The server stops an expression at its own limit, so it spends no more than that. */
  add({ least, most }: Cost): void {
    this.spent.least += Math.min(least, EXPRESSION_COST_LIMIT + 1);
    this.spent.most += most;
    this.#isAnyInDoubt ||= least <= EXPRESSION_COST_LIMIT && most > EXPRESSION_COST_LIMIT;
  }

  get isExceeded(): boolean {
    return this.spent.least > this.limit;
  }

  /** Whether the server may stop at a limit that is not surely exceeded. */
  get isInDoubt(): boolean {
    return !this.isExceeded && (this.#isAnyInDoubt || this.spent.most > this.limit);
  }
}
