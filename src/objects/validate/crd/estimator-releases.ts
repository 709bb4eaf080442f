/**
 * The minor release from which the API server's estimate of a rule's cost has each trait.
 * Where the patches of a release differ, its last patch counts.
 */
export const ESTIMATE_SINCE = {
  /** The result of a function such as `split` or `bytes` has a size. */
  sizesOfResults: 26,
  /** A literal is measured in characters, not in bytes. */
  characters: 28,
  /** `has(a.b)` pays for `a`. */
  operandOfHas: 28,
  /** The test itself is free again. */
  freeHas: 29,
  /** A string is no longer than the options of its `enum`. */
  enums: 29,
  /** The result of a macro is as large as what it goes through. */
  sizesOfMacros: 30,
  /** A URL has a size, and comparing Kubernetes' own types has a price. */
  ownTypes: 32,
  /** The items of a list or a map that the rule builds have sizes. */
  contents: 33,
  /** `maxLength` bounds an int-or-string. */
  intOrString: 34,
  /** An object's name has at most 253 characters. */
  names: 37,
} as const;
