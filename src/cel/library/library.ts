import { groupBy, once } from "../../core/collections.js";
import { DYN, isTypeParameter, parseTypes } from "../types.js";
import type { CelType } from "../types.js";
import { authorizerFunctions } from "./authorizer.js";
import { conversions } from "./conversions.js";
import { formatFunctions } from "./formats.js";
import type { Functions } from "./functions.js";
import { includesFunction, listFunctions, listShapingFunctions, setFunctions } from "./lists.js";
import { addressFunctions, urlFunctions } from "./network.js";
import { mixedComparisons, operators } from "./operators.js";
import { optionalFunctions, optionalListFunctions } from "./optionals.js";
import { quantityFunctions, semverFunctions } from "./ordered.js";
import { patchFunctions } from "./patches.js";
import { globalMatches, laterStringFunctions, patternFunctions, stringFunctions } from "./strings.js";
import { timeFunctions } from "./time.js";

export interface Overload {
  name: string;
  isMethod: boolean;
  /** A method's receiver is the first. */
  parameters: readonly CelType[];
  /** The kind that each argument must have, or undefined for any. */
  kinds: readonly (string | undefined)[];
  result: CelType;
  /** New expressions may use it from the minor release after this one. */
  since: number;
  run: Functions[string];
}

const SIGNATURE = /^(?:\((.+)\)\.)?([^(]+)\((.*)\): (.+)$/;

function declare(since: number, ...tables: Functions[]): Overload[] {
  return tables.flatMap(Object.entries<Functions[string]>).map(([signature, run]) => {
    const [, receiver = "", name = "", list = "", result = ""] = SIGNATURE.exec(signature) ?? [];
    const parameters = parseTypes(`${receiver}, ${list}`);
    const kinds = parameters.map((type) => (isTypeParameter(type) || type.kind === "dyn" ? undefined : type.kind));
    return { name, isMethod: receiver !== "", parameters, kinds, result: parseTypes(result)[0] ?? DYN, since, run };
  });
}

/** Built when the first expression is met, so that other runs do not pay for it. */
const overloadsByName = once(() =>
  groupBy(
    [
      ...declare(0, operators(), conversions(), timeFunctions(), stringFunctions()),
      ...declare(0, patternFunctions(), listFunctions(), urlFunctions(), patchFunctions()),
      ...declare(27, authorizerFunctions(), globalMatches()),
      ...declare(28, optionalFunctions(), quantityFunctions(), mixedComparisons()),
      ...declare(29, laterStringFunctions(), setFunctions()),
      ...declare(30, addressFunctions()),
      ...declare(31, formatFunctions()),
      ...declare(32, optionalListFunctions()),
      ...declare(33, semverFunctions()),
      ...declare(34, listShapingFunctions()),
      ...declare(37, includesFunction()),
    ],
    ({ name }) => name,
  ),
);

export function overloadsOf(name: string): readonly Overload[] {
  return overloadsByName().get(name) ?? [];
}

export function isGlobalFunction(name: string): boolean {
  return overloadsOf(name).some(({ isMethod }) => !isMethod);
}
