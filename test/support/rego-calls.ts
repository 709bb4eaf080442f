import { BUILTINS } from "../../src/rego/builtins/index.js";
import { ARRAY, BOOLEAN, NULL, NUMBER, OBJECT, SET, STRING } from "../../src/rego/values/value.js";
import type { Random } from "./random.js";

// Random calls of built-ins, with arguments near the edges of what each family takes.

const quoted = (...texts: string[]) => texts.map((text) => JSON.stringify(text));

const TEXTS = quoted(
  "",
  "a",
  "ab",
  "a,b,,c",
  ",",
  "baab",
  " a\u0085",
  "ß😀İ",
  "ΑΣ",
  "a b~*",
  "<&>",
  "12",
  "-1.50",
  "1e3",
  "yes",
  "x\ny\n",
  "%2F+%zz",
  "YQ==",
  "YQ",
  "_-8",
  "/w==",
  "6869",
  "a=1&a=2&b",
);
const ORDINARY = new Map([
  [NULL, ["null"]],
  [BOOLEAN, ["true", "false"]],
  [NUMBER, ["0", "1", "2", "3", "-1", "-7", "8", "16", "2.5", "-2.5", "0.1", "1.15", "0.00001"]],
  [STRING, TEXTS],
  [
    ARRAY,
    [
      "[]",
      "[1, 2, 3]",
      '["b", "a", "b"]',
      "[[1], 2, [[3]]]",
      '["a"]',
      '[{"a": {"b": 1}}, {"a": {"c": 2}}]',
      '["a/b", ["c", "0"]]',
      "[0.1, 0.2]",
    ],
  ],
  [
    OBJECT,
    [
      "{}",
      '{"a": "x", "ab": "y", "b": "a"}',
      '{"a": {"b": 1, "c": null}, "c": [1, {"d": 2}]}',
      '{"a": {"b": 1}}',
      '{1: "x", "n": {2}}',
      '{"a": ["b"], "b": {"a", "c"}, "c": []}',
      '{"a9": "1:30", "a10": "a: b", "B": [[], {}]}',
    ],
  ],
  [SET, ["set()", "{1, 2}", '{"a", "b"}', "{{1, 2}, {2, 3}}"]],
]);

const PATTERNS = quoted("a*", "(a)(x)?", "^", "b|", "(?i)A+", "(?P<n>.)$", "\\pL", "[", "(?=a)", "");
const CIDRS = quoted(
  "10.0.0.0/30",
  "10.0.0.4/30",
  "10.0.0.1/29",
  "10.0.0.2",
  "2001:db8::/126",
  "2001:db8::1",
  "::ffff:10.0.0.1",
  "10.0.0.0/33",
  "010.0.0.0/30",
);
const TIMES = [
  "0",
  "-1",
  "1709210096789000000",
  '[1711846800000000000, "Europe/Berlin"]',
  '[1675209599000000000, "America/New_York", "RFC1123"]',
  '[1709210096789000000, "Asia/Kolkata", "Mon _2 Jan 06 3:4:5.000 pm -07:00 002"]',
  '[0, "utc"]',
];
const LAYOUTS = quoted("2006-01-02", "RFC822Z", "Jan _2 2006 3:04PM", "RFC3339", "06 002");
const DATES = quoted(
  "2024-02-29",
  "2023-02-29",
  "05 Mar 24 10:00 +0130",
  "mar  5 2024 12:30AM",
  "2024-03-05T10:00:00.5+01:00",
  "2024-03-05T24:00:00Z",
  "24 060",
  "9999-01-01",
);
const VERSIONS = quoted("1.2.3", "v1.2.3", "1.2", "1.10.0", "1.2.3-rc.1", "1.2.3-rc.a+b", "1.2.3-", "1.2.3.4");
const PATCHES = [
  '{"op": "add", "path": "/c/-", "value": 9}',
  '{"op": "remove", "path": "a/b"}',
  '{"op": "replace", "path": ["c", 1, "d"], "value": null}',
  '{"op": "move", "from": "/a", "path": "/z"}',
  '{"op": "copy", "from": "/c/0", "path": "/c/1"}',
  '{"op": "test", "path": "/a/b", "value": 1}',
  '{"op": "add", "path": "/c/01", "value": 9}',
  '{"op": "add", "path": "/n/3"}',
];
const SCHEMAS = [
  '{"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}, {"required": ["x", "y"], "type": "object"}]}',
  '{"oneOf": [{"minItems": 1}, {"contains": {"const": 2}}], "additionalProperties": false}',
  '{"allOf": [{"if": {"type": "array"}, "then": {"items": [true], "additionalItems": false}, "else": false}]}',
  '{"type": ["array", "string"], "minItems": 4}',
  '{"required": ["c"], "properties": {"a": {"enum": ["x", 1]}}}',
  '{"items": {"maximum": 2, "multipleOf": 0.1}}',
  '{"items": {"pattern": "^a", "format": "ipv4"}, "uniqueItems": true}',
  '{"not": {"$ref": "#/definitions/d"}, "definitions": {"d": {"maxProperties": 1}}}',
];

/** For each argument, what to draw from instead of the ordinary values. */
const SPECIAL: [RegExp, ...(string[] | undefined)[]][] = [
  [/^regex\.replace/, TEXTS, PATTERNS, quoted("-", "$1x", "${1}x", "$n$$", "$")],
  [/^regex\.template/, quoted("{a*}b", "a.{.}", "{a", "b{a{2}}b"), TEXTS, quoted("{"), quoted("}")],
  [/^regex\.globs/, quoted("a.c", "[a-c]+", "a+b", "[", ""), quoted("abc", "b", ".+", "[x-z]")],
  [/^regex\./, PATTERNS],
  [/^glob\.match/, quoted("*", "**", "a*", "?a*b", "{a,b}*", "[!a]*", "*,*", "[a-c]b", "\\a"), ["[]", "null", '[","]']],
  [/^net\.cidr_merge/, [`[${CIDRS.slice(0, 3)}]`, `[${CIDRS.slice(1, 5)}]`, `{${CIDRS.slice(4, 6)}}`]],
  [/^net\.cidr_contains_matches/, [...CIDRS, `[${CIDRS.slice(0, 3)}]`], [...CIDRS, `{"k": [${CIDRS[3]}, 1]}`]],
  [/^net\./, CIDRS, CIDRS],
  [/^time\.parse_ns/, LAYOUTS, DATES],
  [/^time\.parse_rfc/, DATES],
  [/^time\.parse_dur/, quoted("1h30m", "-1.5s", "2d", "0", "1", ".5us", "1x", "")],
  [/^time\.diff/, TIMES, TIMES],
  [/^time\./, TIMES],
  [/^semver\./, VERSIONS, VERSIONS],
  [/^units\./, quoted("1", "100m", "1.5Gi", "2KB", "1e3k", "10E", "0.1", "1 K", "Mi", "-3mib", "1.2.3")],
  [
    /^uri\./,
    quoted("https://u:p@a.example:8080/a%20b?q=1#f%41", "//a/b", "a:b", "http://[::1]/", "http://a b/", "%", "?q"),
  ],
  [
    /^uuid\./,
    quoted(
      "c232ab00-9414-11ec-b3c8-9f6bdeced846",
      "{000003e8-48b9-21ee-b201-325096b39f47}",
      "00000000000040000000000000000000",
      "x",
    ),
  ],
  [
    /^(?:json|yaml)\.(?:unmarshal|is_valid)/,
    quoted('{"a": [1.50, null]}', "a: yes\n---\nb: 1", "[1,", "", "# c\n--- [010]", "12", '"\\u00e9"'),
  ],
  [
    /^json\.patch/,
    undefined,
    PATCHES.flatMap((first, index) => [`[${first}]`, `[${first}, ${PATCHES.at(index - 1)}]`]),
  ],
  [
    /^json\.marshal_with/,
    undefined,
    ["{}", '{"pretty": true}', '{"indent": " ", "prefix": "<"}', '{"pretty": false, "indent": " "}', '{"x": 1}'],
  ],
  [/^json\.match_schema/, ["[1, 2, 3]", '["b", "a", "b"]', '{"a": 2}', '"0.3"', '"{"'], SCHEMAS],
  [/^json\.verify_schema/, [...SCHEMAS, '{"type": "text"}']],
];

/** Those whose result is not fixed, or that no policy calls by name. */
const LEFT_OUT =
  /^(?:rand\.|uuid\.rfc4122|time\.now|opa\.|internal\.|rego\.|print|walk|eq$|assign|http\.|net\.lookup|io\.|graphql\.|providers\.|crypto\.(?:x509|parse)|strings\.(?:render|split_n))/;

export const COMPARABLE = Object.keys(BUILTINS).filter((name) => !LEFT_OUT.test(name) && !BUILTINS[name].isDeprecated);

function ordinary({ pick, below }: Random, kinds: number) {
  const fitting = [...ORDINARY].filter(([kind]) => kind & kinds || below(40) === 0);
  return pick(pick(fitting)[1]);
}

function sprintfArguments(random: Random) {
  const { pick, times } = random;
  const directive = () =>
    `%${pick(["", "", "", "-", "+", "0", " ", "#"])}${pick(["", "", "7"])}${pick(["", "", ".0", ".2"])}${pick("vvvsdqfegxXobctT%".split(""))}`;
  const value = () =>
    pick([ordinary(random, NUMBER), ordinary(random, 127), pick(["1e6", "1234567.5", "65", "2.675", "1e21"])]);
  return [JSON.stringify(times(1, 2, directive).join("|")), `[${times(1, 2, value)}]`];
}

/** `any` hides each argument's type from the compilers, so that a wrong one shows when it runs. */
export function randomCall(random: Random, name: string): string {
  const [, ...pools] = SPECIAL.find(([names]) => names.test(name)) ?? [];
  const args =
    name === "sprintf"
      ? sprintfArguments(random)
      : BUILTINS[name].parameters.map(({ kinds }, index) =>
          pools[index] ? random.pick(pools[index]) : ordinary(random, kinds),
        );
  return `${name}(${args.map((arg) => `any_type(${arg})`).join(", ")})`;
}
