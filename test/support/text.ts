import * as fc from "fast-check";

/** Strings made of the pieces that mean something to a parser, which reach far more of it than random ones. */
export const madeOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
