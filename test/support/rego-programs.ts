import type { Random } from "./random.js";

// Random Rego that mostly compiles. Values come from `input`, so that opa's type checker has little to refuse.

export const INPUT = {
  n: 2,
  s: "a",
  no: false,
  nil: null,
  xs: [1, 2, 2, 3],
  words: ["b", "a"],
  empty: [],
  o: { a: 1, b: 2, c: { a: 1 } },
  rows: [{ k: "a", v: 1 }, { k: "b", v: [1, 2] }, { k: "a" }],
  pairs: [
    ["a", 1],
    ["b", 2],
    [1, 1],
  ],
};

const COLLECTIONS = ["xs", "words", "empty", "o", "rows", "pairs"].map((key) => `input.${key}`);
const LEAVES = [
  "input.n",
  "input.s",
  "input.no",
  "input.nil",
  "input.missing",
  "input.o.a",
  "input.xs[0]",
  "data.stored.a",
];

class ProgramWriter {
  #variables: string[] = [];
  #count = 0;
  readonly #rules: string[] = [];
  readonly #collections: string[] = [];
  readonly #functions: string[] = [];

  constructor(private readonly random: Random) {}

  #one(...choices: (() => string)[]) {
    return this.random.pick(choices)();
  }

  #fresh() {
    const name = `v${this.#count++}`;
    this.#variables.push(name);
    return name;
  }

  #scoped(write: () => string) {
    const outer = [...this.#variables];
    const text = write();
    this.#variables = outer;
    return text;
  }

  #leaf() {
    const { pick, below } = this.random;
    return pick(this.#variables.length > 0 && below(3) > 0 ? this.#variables : [...LEAVES, ...this.#rules]);
  }

  #collection(depth: number): string {
    const named = () => this.random.pick([...COLLECTIONS, ...this.#collections]);
    if (depth <= 0) return named();
    const comprehension = (write: (body: string) => string) => () =>
      this.#scoped(() => write(this.#body(depth - 1, 2)));
    return this.#one(
      named,
      named,
      named,
      () => `[${this.#term(depth - 1)}, ${this.#leaf()}]`,
      () => `{${this.#leaf()}, ${this.#leaf()}}`,
      comprehension((body) => `[${this.#leaf()} | ${body}]`),
      comprehension((body) => `{${this.#leaf()} | ${body}}`),
      comprehension((body) => `{${this.#leaf()}: input.n | ${body}}`),
    );
  }

  #term(depth: number): string {
    if (depth <= 0) return this.#leaf();
    const inner = () => this.#term(depth - 1);
    return this.#one(
      () => this.#leaf(),
      () => this.#leaf(),
      () => this.#leaf(),
      () => this.#collection(depth),
      () => `${this.#collection(0)}[${this.#leaf()}]`,
      () => `{"k": ${inner()}}`,
      () => `count(${this.#collection(depth - 1)})`,
      () => `(${this.#leaf()} ${this.random.pick(["+", "-", "*", "==", "<", "in"])} ${this.#leaf()})`,
      () => `object.get(input.o, ${inner()}, ${this.#leaf()})`,
      () => `$"{${this.#leaf()}}!"`,
      () => (this.#functions.length > 0 ? `${this.random.pick(this.#functions)}(${inner()})` : inner()),
    );
  }

  #test(depth: number) {
    return this.#one(
      () => this.#term(depth),
      () => `${this.#term(depth)} ${this.random.pick(["==", "!=", "!=", "<", ">=", "="])} ${this.#leaf()}`,
      () => `${this.#leaf()} in ${this.#collection(depth)}`,
    );
  }

  #mock() {
    const targets = [
      "input.n",
      "input.o.a",
      "input.missing",
      "data.stored.a",
      "count",
      ...this.#rules,
      ...this.#functions,
    ];
    return this.random.below(6) > 0 ? "" : ` with ${this.random.pick(targets)} as ${this.random.pick(LEAVES)}`;
  }

  #expression(depth: number): string {
    // What is bound must be written after what it is bound to, or it would be in scope there.
    const binding = (source: () => string, write: (source: string) => string) => () => write(source());
    const collection = () => this.#collection(depth);
    const name = () => this.#collection(0);
    return this.#one(
      binding(
        () => this.#term(depth),
        (term) => `${this.#fresh()} := ${term}`,
      ),
      binding(collection, (items) => `some ${this.#fresh()} in ${items}`),
      binding(collection, (items) => `some ${this.#fresh()}, ${this.#fresh()} in ${items}`),
      binding(name, (items) => `${this.#fresh()} := ${items}[_]`),
      binding(name, (items) => `${items}[${this.#fresh()}] = ${this.#fresh()}`),
      binding(
        () => this.#leaf(),
        (leaf) => `[${this.#fresh()}, ${leaf}] = input.pairs[_]`,
      ),
      () => `some {"k": ${this.#fresh()}, "v": ${this.#fresh()}} in input.rows`,
      () => `walk(input.o, [${this.#fresh()}, ${this.#fresh()}])`,
      binding(name, (items) => `${this.#fresh()} != input.n; ${this.#variables.at(-1)} = ${items}[_]`),
      binding(collection, (items) =>
        this.#scoped(
          () => `every ${this.#fresh()} in ${items} { ${this.#variables.at(-1)} != ${this.#term(depth - 1)} }`,
        ),
      ),
      () => this.#test(depth),
      () => `not ${this.#test(depth)}`,
      () => `not ${this.#test(depth)}`,
    );
  }

  #body(depth: number, most: number) {
    return this.random.times(1, most, () => this.#expression(depth) + this.#mock()).join("; ");
  }

  /** `head` is written after the body, whose variables it may use. */
  #clause(head: () => string, given: string[] = []) {
    this.#variables = [...given];
    const body = this.#body(2, 3);
    return `${head()} if { ${body} }`;
  }

  #rule(name: string): string {
    const { times } = this.random;
    const some = (head: () => string, given?: string[]) => times(1, 2, () => this.#clause(head, given)).join("\n");
    // Most values are the same for every solution, or nearly every program would end in a conflict.
    const single = () => (this.random.below(5) > 0 ? this.random.pick(LEAVES) : this.#leaf());
    const kinds: [string[], () => string][] = [
      [this.#rules, () => `default ${name} := false\n${some(() => name)}`],
      [
        this.#rules,
        () => `${this.#clause(() => `${name} := ${single()}`)} ${this.#clause(() => `else := ${single()}`)}`,
      ],
      [this.#collections, () => some(() => `${name} contains ${this.#term(1)}`)],
      [this.#collections, () => some(() => `${name}[${this.#leaf()}] := input.n`)],
      [this.#collections, () => some(() => `${name}[${this.#leaf()}].x contains ${this.#leaf()}`)],
      [
        this.#collections,
        () =>
          `${some(() => `${name}[${this.#leaf()}].y := input.n`)}\n${this.#clause(() => `${name}.a[${this.#leaf()}] := input.n`)}`,
      ],
      [
        this.#collections,
        () =>
          `${this.#clause(() => `${name}.a.b := input.s`)}\n${this.#clause(() => `${name}.c contains ${this.#leaf()}`)}`,
      ],
      [this.#functions, () => some(() => `${name}(arg) := arg`, ["arg"])],
      [this.#functions, () => `${this.#clause(() => `${name}(arg)`, ["arg"])} else := input.no`],
    ];
    const [names, write] = this.random.pick(kinds);
    const text = write();
    names.push(name);
    return text;
  }

  program() {
    const future = this.random.below(4) === 0 ? "import future.keywords.not\n" : "";
    return `package p\n${future}\n${this.random.times(3, 6, (index) => this.#rule(`r${index}`)).join("\n\n")}\n`;
  }
}

export function randomProgram(random: Random): string {
  return new ProgramWriter(random).program();
}
