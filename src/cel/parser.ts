import type { CelSyntaxError } from "./errors.js";
import { syntaxError, tokenize } from "./lexer.js";
import type { Token } from "./lexer.js";
import { isGlobalFunction } from "./library/library.js";
import { dottedName, MACROS, RESERVED_WORDS } from "./syntax.js";
import type { Expression } from "./syntax.js";
import { Uint } from "./values.js";
import type { CelValue } from "./values.js";

/** The API server's own limits. */
const MOST_DEPTH = 250;
const MOST_CHARACTERS = 100_000;

/** From the loosest to the tightest. */
const BINARY_OPERATORS = [
  ["<", "<=", ">", ">=", "==", "!=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
];

/** Throws `CelSyntaxError`. */
export function parse(source: string): Expression {
  if (source.length > MOST_CHARACTERS) throw syntaxError("it has more than 100,000 characters", source, 0);
  return new Parser(source).whole();
}

function isInRange(value: CelValue): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value;
  return !(value instanceof Uint) || BigInt.asUintN(64, value.value) === value.value;
}

class Parser {
  readonly #tokens: Token[];
  #position = 0;
  #depth = 0;

  constructor(private readonly source: string) {
    this.#tokens = tokenize(source);
  }

  whole(): Expression {
    const expression = this.#expression();
    if (this.#peek().type !== "end") throw this.#unexpected("an operator");
    return expression;
  }

  #peek(ahead = 0): Token {
    const end: Token = { type: "end", text: "the end", offset: this.source.trimEnd().length };
    return this.#tokens[this.#position + ahead] ?? end;
  }

  #accept(...marks: string[]): Token | undefined {
    const token = this.#tokens[this.#position];
    if (token?.type !== "mark" || !marks.includes(token.text)) return undefined;
    this.#position++;
    return token;
  }

  #expect(mark: string): void {
    if (!this.#accept(mark)) throw this.#unexpected(mark);
  }

  #unexpected(wanted: string): CelSyntaxError {
    const { text, offset } = this.#peek();
    return syntaxError(`expected ${wanted}, but found ${text}`, this.source, offset);
  }

  /** A chain such as `a + b + c` counts too, since its tree is as deep as it is long. */
  #limitDepth(depth: number): void {
    if (depth > MOST_DEPTH) throw syntaxError("it is nested too deeply", this.source, this.#peek().offset);
  }

  #expression(): Expression {
    this.#limitDepth(++this.#depth);
    let expression = this.#logic("||");
    const offset = this.#accept("?")?.offset;
    if (offset !== undefined) {
      const whenTrue = this.#logic("||");
      this.#expect(":");
      expression = { type: "choice", offset, condition: expression, whenTrue, whenFalse: this.#expression() };
    }
    this.#depth--;
    return expression;
  }

  #logic(operator: "&&" | "||"): Expression {
    const operand = (): Expression => (operator === "||" ? this.#logic("&&") : this.#binary(0));
    const first = operand();
    const operands = [first];
    while (this.#accept(operator)) operands.push(operand());
    return operands.length > 1 ? { type: "logic", offset: first.offset, operator, operands } : first;
  }

  #binary(level: number): Expression {
    const operators = BINARY_OPERATORS[level];
    if (!operators) return this.#unary();
    let left = this.#binary(level + 1);
    for (let length = 1; ; length++) {
      const sign = this.#accept(...operators);
      if (!sign) return left;
      this.#limitDepth(length);
      const args = [left, this.#binary(level + 1)];
      left = { type: "call", offset: sign.offset, name: sign.text, isMethod: false, args };
    }
  }

  #unary(): Expression {
    const sign = this.#isAtNegativeNumber() ? undefined : this.#accept("!", "-");
    if (!sign) return this.#member();
    let isApplied = true;
    while (this.#accept(sign.text)) isApplied = !isApplied;
    const operand = this.#member();
    const { offset, text: name } = sign;
    return isApplied ? { type: "call", offset, name, isMethod: false, args: [operand] } : operand;
  }

  /** The sign belongs to the literal, or the smallest integer could not be written. */
  #isAtNegativeNumber(): boolean {
    const { value } = this.#peek(1);
    return this.#peek().text === "-" && (typeof value === "bigint" || typeof value === "number");
  }

  #member(): Expression {
    let operand = this.#primary();
    for (let length = 1; ; length++) {
      const typeName = this.#peek().text === "{" ? dottedName(operand) : undefined;
      if (typeName !== undefined && this.#accept("{")) operand = this.#object(typeName, operand.offset);
      const mark = this.#accept(".", "[");
      if (!mark) return operand;
      this.#limitDepth(length);
      const isOptional = this.#accept("?") !== undefined;
      if (mark.text === ".") {
        operand = this.#fieldOrMethod(operand, isOptional);
      } else {
        operand = { type: "index", offset: mark.offset, operand, key: this.#expression(), isOptional };
        this.#expect("]");
      }
    }
  }

  #object(typeName: string, offset: number): Expression {
    const fields = this.#sequence("}", (isOptional) => {
      const { type, text: name } = this.#peek();
      if (type !== "name" && type !== "quoted") throw this.#unexpected("a field's name");
      this.#position++;
      this.#expect(":");
      return { name, isOptional, value: this.#expression() };
    });
    return { type: "object", offset, name: typeName, fields };
  }

  #fieldOrMethod(operand: Expression, isOptional: boolean): Expression {
    const { type, text: name, offset } = this.#peek();
    if (type !== "name" && type !== "quoted") throw this.#unexpected("a field's name");
    this.#position++;
    if (isOptional || type === "quoted" || !this.#accept("("))
      return { type: "select", offset, operand, field: name, isOptional, isQuoted: type === "quoted" };

    const args = this.#arguments();
    const qualified = `${dottedName(operand)}.${name}`;
    if (isGlobalFunction(qualified)) return { type: "call", offset, name: qualified, isMethod: false, args };
    const [macro, nameCount] = MACROS[`${name}/${args.length}`] ?? [];
    const body = args.at(-1);
    if (!macro || !body) return { type: "call", offset, name, isMethod: true, args: [operand, ...args] };

    const names = args.slice(0, nameCount).map((argument) => {
      if (argument.type === "name") return argument.name;
      throw syntaxError(`${name} needs a plain name here`, this.source, argument.offset);
    });
    if (names[0] === names[1]) throw syntaxError(`${name} needs two different names`, this.source, offset);
    const filter = args.length > names.length + 1 ? args.at(-2) : undefined;
    return { type: "comprehension", offset, macro, range: operand, names, filter, body };
  }

  #primary(): Expression {
    const { offset } = this.#peek();
    if (this.#peek().type === "literal" || this.#isAtNegativeNumber()) return this.#literal();
    if (this.#accept("(")) {
      const inner = this.#expression();
      this.#expect(")");
      return inner;
    }
    if (this.#accept("[")) {
      const items = this.#sequence("]", (isOptional) => ({ isOptional, value: this.#expression() }));
      return { type: "list", offset, items };
    }
    if (this.#accept("{")) {
      const entries = this.#sequence("}", (isOptional) => {
        const key = this.#expression();
        this.#expect(":");
        return { isOptional, key, value: this.#expression() };
      });
      return { type: "map", offset, entries };
    }
    this.#accept(".");
    return this.#nameOrCall();
  }

  #literal(): Expression {
    const isNegative = this.#accept("-") !== undefined;
    const { value: written = null, offset } = this.#peek();
    this.#position++;
    const value = isNegative && (typeof written === "bigint" || typeof written === "number") ? -written : written;
    if (!isInRange(value)) throw syntaxError("this number is out of range", this.source, offset);
    return { type: "literal", offset, value };
  }

  #nameOrCall(): Expression {
    const { type, text: name, offset } = this.#peek();
    if (type !== "name") throw this.#unexpected("a value");
    if (RESERVED_WORDS.has(name)) throw syntaxError(`${name} is a reserved word`, this.source, offset);
    this.#position++;
    if (!this.#accept("(")) return { type: "name", offset, name };
    const args = this.#arguments();
    if (name !== "has" || args.length !== 1) return { type: "call", offset, name, isMethod: false, args };
    const [field] = args;
    if (field?.type !== "select" || field.isOptional)
      throw syntaxError("has needs a field, such as has(a.b)", this.source, offset);
    return { type: "has", offset, operand: field.operand, field: field.field, isQuoted: field.isQuoted };
  }

  #arguments(): Expression[] {
    if (this.#accept(")")) return [];
    const args = [this.#expression()];
    while (this.#accept(",")) args.push(this.#expression());
    this.#expect(")");
    return args;
  }

  /** The items of a list or a map. A comma may follow the last. */
  #sequence<Item>(end: string, read: (isOptional: boolean) => Item): Item[] {
    const items: Item[] = [];
    while (!this.#accept(end)) {
      items.push(read(this.#accept("?") !== undefined));
      if (this.#accept(",")) continue;
      this.#expect(end);
      break;
    }
    return items;
  }
}
