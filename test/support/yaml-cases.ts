// What Kubernetes makes of YAML. The unit tests hold the reader to these; the tests on real parts hold kubectl to them.

/** The text of a value, and what it is read as. */
export const SCALARS: [string, unknown][] = [
  ...["y", "Yes", "ON", "true"].map((text) => [text, true] as [string, unknown]),
  ...["N", "no", "Off", "FALSE"].map((text) => [text, false] as [string, unknown]),
  ...["yEs", "nULL", "22:22", "2024-01-31", "2024-01-31T10:00:00Z", "=", "1.2.3", "1e400", "_1", "0x", "<<"].map(
    (text) => [text, text] as [string, unknown],
  ),
  ["[~, null, Null, NULL]", [null, null, null, null]],
  ["[0755, 0o755, 0x1F, 0b101, 1_000, +12, -0x10]", [493, 493, 31, 5, 1000, 12, -16]],
  ["[089, 1e3, 12e03, 1.10, .5, 5., 1_0.5]", [89, 1000, 12_000, 1.1, 0.5, 5, 10.5]],
  ["['yes', \"1\", !!str 1, !Ref 1, !!int '1', !!float 1, !!bool 'on']", ["yes", "1", "1", "1", 1, 1, true]],
  ["!!binary aGk=", "hi"],
  ["!!timestamp 2024-01-31", "2024-01-31"],
  [String.raw`["it\'s", 'a\', "b\\'", '\/']`, ["it's", "a\\", "b\\'", "\\/"]],
];

/** The text of a map, and what it is read as. */
export const MAPS: [string, unknown][] = [
  ["on: 1\n0755: 2\n1.10: 3\n1e6: 4\n'null': 5", { true: 1, 493: 2, 1.1: 3, "1e+06": 4, null: 5 }],
  ["a: {x: 1}\na: {z: 2}", { a: { z: 2 } }],
  ["a: &a {x: 1}\nb: {x: 2, <<: *a}\nc: {<<: *a, x: 3}", { a: { x: 1 }, b: { x: 1 }, c: { x: 3 } }],
  ["<<: [{x: 1}, {x: 2, z: 2}]", { x: 1, z: 2 }],
  ["<<: {x: 1}\n!!merge <<: {x: 2}\n'<<': 3", { x: 2, "<<": 3 }],
  ["a: &v 1\nb: &v\n  2\nc:\n  *v", { a: 1, b: 2, c: 2 }],
  ["a: {b, c: [d: e, f]}\n? g\n: h", { a: { b: null, c: [{ d: "e" }, "f"] }, g: "h" }],
  ['a:\n  b: "c\nd"\n  e: [1,\n2]', { a: { b: "c d", e: [1, 2] } }],
  ["a: |\n  ---\n  \tb\nc:\td\ne: [\n\t1]", { a: "---\n\tb\n", c: "d", e: [1] }],
  ["a: b\n  \t\nc: d", { a: "b", c: "d" }],
  [
    "a:\n- args:\n  -\n- name: b\n  text: |\n      x\n       -\n      - y",
    { a: [{ args: [null] }, { name: "b", text: "x\n -\n- y\n" }] },
  ],
  ["a: 1 # note\u2028privileged: true", { a: 1, privileged: true }],
];

/** Text that is refused, the line, and a part of our message. */
export const REFUSED: [string, number, string][] = [
  ["a: 1\nb: .inf", 2, "infinity"],
  ["a: 1\n~: 2", 2, "a key is null"],
  ["a: 1\n[b]: 2", 2, "used as a key"],
  ["a: [~: 1]", 1, "a key is null"],
  ["a: 1\nb: {{ .Values.b }}", 2, "placeholder"],
  ["a: 1\nb: {{ .Values.b }}-c", 2, "placeholder"],
  ["a: {{ b }}\na: 1", 1, "placeholder"],
  ["a:\n\tb: 1", 2, "tab"],
  ["a:\n-\tb", 2, "tab"],
  ["a: b\n\t\nc: d", 2, "tab"],
  ["a: 'b'\n  \t# note\nc: d", 2, "tab"],
  ["a: |\n \tb", 2, "tab"],
  ["a: &a [*a]", 1, "contains it"],
  ["a: *b", 1, "no anchor"],
  ["a: &b.c 1", 1, "anchor's name"],
  ["a: &b c: d", 1, "must be quoted"],
  ["a: !b#c d", 1, "tag"],
  ["a: !!int b", 1, "!!int"],
  ["a: 1\n<<: 2", 2, "merge key"],
  [String.raw`a: "\/"`, 1, "no escape"],
  [String.raw`a: "\ud83d\ude00"`, 1, "not a whole character"],
  ['a: 1\nb: "\u0080"', 2, "U+0080"],
  ["a: [--listen, :8080]", 1, "must be quoted"],
  ["a: [https://example.com/?b]", 1, "must be quoted"],
  ["a: {b:[c]}", 1, "a space must follow"],
  ["a: 1\n--- b: 2", 2, "only a comment"],
  ["a: 1\nb:\u00A02\nc: 3", 2, "no-break space"],
  ["a: 1\n```", 2, "code fence"],
  ["a: 1\n<<<<<<< ours\nb: 2", 2, "merge conflict"],
];
