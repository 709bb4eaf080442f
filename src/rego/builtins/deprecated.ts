import { difference, setOf } from "../values/sets.js";
import { ARRAY, BOOLEAN, kindOf, nameKinds, NULL, OBJECT, SET, STRING, ANY } from "../values/value.js";
import type { Kind } from "../values/value.js";
import { list, parameter, pure, set } from "./builtin.js";
import type { Builtin, Builtins } from "./builtin.js";
import { overlapsAddress } from "./net.js";
import { matches } from "./regex.js";

/** A cast is declared to take anything, so a wrong type shows only when it runs. */
const anyList = { ...list, kinds: ANY };

function cast(kind: Kind): Builtin {
  return pure(
    [parameter(ANY, nameKinds(kind), (value) => (kindOf(value) === kind ? value : undefined))],
    kind,
    (value) => value,
  );
}

const GONE_IN_V1: Builtins = {
  all: pure([list], BOOLEAN, (items) => items.every((item) => item === true)),
  any: pure([list], BOOLEAN, (items) => items.includes(true)),
  cast_array: pure([anyList], ARRAY, (items) => items),
  cast_set: pure([anyList], SET, setOf),
  cast_boolean: cast(BOOLEAN),
  cast_null: cast(NULL),
  cast_object: cast(OBJECT),
  cast_string: cast(STRING),
  "net.cidr_overlap": overlapsAddress,
  re_match: matches,
  set_diff: pure([set, set], SET, difference),
};

export const DEPRECATED: Builtins = Object.fromEntries(
  Object.entries(GONE_IN_V1).map(([name, builtin]) => [name, { ...builtin, isDeprecated: true }]),
);
