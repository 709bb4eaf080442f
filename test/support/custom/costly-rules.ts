import { CelProgram } from "../../../src/cel/cel.js";
import { compileRule } from "../../../src/objects/custom/rules.js";
import { generateExpression } from "../cel-expressions.js";
import { COSTLY_EXPRESSIONS } from "../costly-expressions.js";
import type { Random } from "../random.js";

// Rules whose cost depends on what the server still knows of a value's size, each with and without bounds.

const MATCH = "matches('^[a-z]+$')";

const ON_OBJECT = [
  `self.?l.orValue([]).all(x, x.${MATCH})`,
  "self.?l.orValue([]).size() < 3",
  "!self.?l.hasValue() || self.?l.value().exists(x, x == 'a')",
  "'a' in self.?l.orValue([])",
  `self.?s.orValue('').${MATCH}`,
  "self.?s.orValue('') == 'a'",
  "self.?s.orValue('') == self.s",
  "self.?s.orValue('') == self.?o.name.orValue('')",
  "self.?n.orValue(1) == self.?n.orValue(2)",
  "self.?s == self.?o.?name",
  "self.?n == self.?n",
  `self.?o.name.orValue('').${MATCH}`,
  `self.m[?'a'].orValue('').${MATCH}`,
  `self.l[?0].orValue('').startsWith('a')`,
  `self.m.a.${MATCH}`,
  `self.m['a'].${MATCH}`,
  `self.l.filter(x, x != '').all(x, x.${MATCH})`,
  `self.os.filter(x, has(x.name)).all(x, x.name.${MATCH})`,
  "self.os.filter(x, has(x.name)).all(x, x.name == 'a')",
  "self.os.filter(x, has(x.name)).all(x, self.os.exists_one(y, x.name == y.name))",
  `self.os.map(x, x.name).all(x, x.${MATCH})`,
  `(self.os + self.os).all(x, x.name.${MATCH})`,
  "self.os.map(x, x.name).isSorted()",
  "self.os.map(x, x.name).join(',') != ''",
  "self.l.join(',') != ''",
  "self.l.map(x, x.size()).sum() < 9",
];

const ON_LIST = [
  `self.filter(x, has(x.name)).all(x, x.name.${MATCH})`,
  "self.filter(x, has(x.name)).all(x, x.name != 'a')",
  `self.map(x, x.name).all(x, x.${MATCH})`,
  `self.all(x, x.?name.orValue('').${MATCH})`,
  "self.all(x, self.exists_one(y, x.?name.orValue('') == y.?name.orValue('')))",
  "self.all(x, self.exists_one(y, x.?name == y.?name))",
];

export function costlyRules() {
  return [{}, { maxItems: 20, maxLength: 60, maxProperties: 20 }].flatMap(
    ({ maxItems, maxLength, maxProperties }: any) => {
      const s = { type: "string", maxLength };
      const o = { type: "object", properties: { name: s } };
      const [l, os] = [s, o].map((items) => ({ type: "array", items, maxItems }));
      const m = { type: "object", additionalProperties: s, maxProperties };
      const object = { type: "object", properties: { s, o, l, os, m, n: { type: "integer" } } };
      const on = (schema) => (rule) => ({ rule, schema: { ...schema, "x-kubernetes-validations": [{ rule }] } });
      return [...ON_OBJECT.map(on(object)), ...ON_LIST.map(on(os))];
    },
  );
}

const text = (maxLength: number) => ({ type: "string", maxLength });
const list = (items, maxItems: number) => ({ type: "array", items, maxItems });
const FIELDS = {
  text: text(9),
  long: text(70),
  count: { type: "integer" },
  ratio: { type: "number" },
  on: { type: "boolean" },
  nothing: { "x-kubernetes-int-or-string": true, maxLength: 30 },
  absent: text(3),
  size: { type: "string", enum: ["small", "considerable"] },
  words: list(text(5), 4),
  many: list(text(20), 12),
  numbers: list({ type: "integer" }, 7),
  empty: list(text(1), 0),
  map: { type: "object", additionalProperties: text(11), maxProperties: 6 },
};

/** The written expressions and `count` generated ones, as far as they compile as rules on an object with bounds. */
export function pricedRules(random: Random, count: number, release: number) {
  const object = { type: "object", properties: { spec: { type: "object", properties: FIELDS } } };
  // What the result is compared with shows the size that the server reckons it to have.
  const uses = [(one) => `[${one}].size() == 0`, (one) => `(${one}) == (${one})`];
  return [...COSTLY_EXPRESSIONS, "self.spec.size", ...Array.from({ length: count }, () => generateExpression(random))]
    .flatMap((expression) => uses.map((use) => use(expression).replaceAll("object.", "self.")))
    .filter((rule) => compileRule({ rule }, object, false, release).program instanceof CelProgram)
    .map((rule) => ({ rule, schema: { ...object, "x-kubernetes-validations": [{ rule }] } }));
}
