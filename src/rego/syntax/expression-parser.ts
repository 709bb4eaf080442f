import { isWithinRange, numberFromText, toScientific } from "../values/decimal.js";
import { dottedPath } from "./ast.js";
import type { Body, Condition, Expression, Modifier, Name, Term } from "./ast.js";
import type { Cursor } from "./cursor.js";

/** The built-in behind each operator, from the loosest to the tightest. `in` is looser than all of them. */
const OPERATORS: readonly Readonly<Record<string, string>>[] = [
  { "==": "equal", "!=": "neq", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte" },
  { "|": "or" },
  { "&": "and" },
  { "+": "plus", "-": "minus" },
  { "*": "mul", "/": "div", "%": "rem" },
];

const LITERALS = new Map([
  ["null", null],
  ["true", true],
  ["false", false],
]);

const MEMBER = "internal.member_2";
const KEYED_MEMBER = "internal.member_3";

/** Bodies and terms, which hold each other. */
export class ExpressionParser {
  /** By the index of their first token. Without it, trying two readings at each level would take exponential time. */
  readonly #operands = new Map<number, { term: Term; end: number } | undefined>();

  constructor(private readonly cursor: Cursor) {}

  /** Expressions up to `closing`, which is taken too. Without one, up to the end of the text. */
  body(closing?: string): Body {
    const { cursor } = this;
    const isClosed = (): boolean => (closing ? cursor.accept(closing) : cursor.peek().type === "end");
    if (closing && cursor.isSymbol(closing)) cursor.mismatch("a body is empty");
    const body = [this.expression()];
    while (!isClosed()) {
      if (!cursor.accept(";") && (cursor.peek().gap !== "newline" || cursor.peek().type === "end"))
        cursor.unexpected(closing ? `a new line, ; or ${closing}` : "a new line or ;");
      body.push(this.expression());
    }
    return body;
  }

  block(): Body {
    this.cursor.expect("{");
    return this.cursor.nested(() => this.body("}"));
  }

  expression(): Expression {
    const { cursor } = this;
    const { site, start } = cursor.peek();
    const condition = this.#condition();
    const modifiers = this.#modifiers();
    const { lastLine, end } = cursor.peek(-1);
    return { site, lastLine: "body" in condition ? site.line : lastLine, span: [start, end], condition, modifiers };
  }

  #condition(): Condition {
    if (this.#opens("some")) return this.#some();
    if (this.#opens("every")) return this.#every();
    return this.#opens("not") ? this.#not() : this.#relation();
  }

  #opens(keyword: string): boolean {
    return !this.cursor.touches("[", 1) && this.cursor.accept(keyword);
  }

  #relation(): Condition {
    const left = this.value();
    if (this.cursor.accept(":=")) return { type: "assign", left, right: this.value() };
    return this.cursor.accept("=") ? { type: "unify", left, right: this.value() } : { type: "term", term: left };
  }

  #not(): Condition {
    const { cursor } = this;
    if (cursor.isKeyword("every") || cursor.isKeyword("some")) cursor.reject(`${cursor.peek().text} cannot be negated`);
    if (!cursor.negatesBodies) return { type: "not", condition: this.#relation() };
    if (cursor.isSymbol("{")) return { type: "not-body", body: this.block() };

    const { site, start } = cursor.peek();
    const condition = this.#relation();
    const { lastLine, end } = cursor.peek(-1);
    if (condition.type === "assign") return { type: "not", condition };
    return { type: "not-body", body: [{ site, lastLine, span: [start, end], condition, modifiers: [] }] };
  }

  #some(): Condition {
    const { cursor } = this;
    const membership = cursor.attempt(() => this.#membership());
    if (membership) return { type: "some-in", ...membership };
    const names = [this.name()];
    while (cursor.accept(",")) names.push(this.name());
    return { type: "declare", names };
  }

  #every(): Condition {
    const { cursor } = this;
    const { key, value, collection } = this.#membership() ?? cursor.unexpected("in");
    if (value.type !== "name" || (key && key.type !== "name"))
      return cursor.reject("every takes variables, not patterns");
    return { type: "every", ...(key?.type === "name" && { key }), value, collection, body: this.block() };
  }

  #membership(): { key?: Term; value: Term; collection: Term } | undefined {
    const term = this.value();
    if (term.type !== "operator" || (term.builtin !== MEMBER && term.builtin !== KEYED_MEMBER)) return undefined;
    const [collection, value, key] = term.args.toReversed();
    return collection && value && { key, value, collection };
  }

  #modifiers(): Modifier[] {
    const { cursor } = this;
    const modifiers: Modifier[] = [];
    while (cursor.accept("with")) {
      const target = this.#operand();
      cursor.expect("as");
      modifiers.push({ target, value: this.value() });
    }
    return modifiers;
  }

  /** A term with any operators. Outside a list, a comma makes `key, value in collection`. */
  value(): Term {
    const { cursor } = this;
    const first = this.#binary(0);
    const keyed =
      cursor.keywords.has("in") && cursor.isSymbol(",")
        ? cursor.attempt((): Term | undefined => {
            cursor.take();
            const item = this.#binary(0);
            return cursor.accept("in") ? operator(KEYED_MEMBER, first, item, this.#binary(0)) : undefined;
          })
        : undefined;
    return this.#memberships(keyed ?? first);
  }

  #item(): Term {
    return this.#memberships(this.#binary(0));
  }

  #memberships(first: Term): Term {
    const { cursor } = this;
    return cursor.accept("in")
      ? cursor.nested(() => this.#memberships(operator(MEMBER, first, this.#binary(0))))
      : first;
  }

  #binary(level: number): Term {
    const operators = OPERATORS[level];
    if (!operators) return this.#operand();
    let left = this.#binary(level + 1);
    for (;;) {
      const { type, text } = this.cursor.peek();
      const builtin = type === "symbol" ? operators[text] : undefined;
      if (!builtin) return left;
      this.cursor.take();
      left = operator(builtin, left, this.#binary(level + 1));
    }
  }

  #operand(): Term {
    const { cursor } = this;
    const { index } = cursor;
    if (!this.#operands.has(index)) {
      const term = cursor.attempt(() => this.#readOperand());
      this.#operands.set(index, term && { term, end: cursor.index });
    }
    const { term, end } = this.#operands.get(index) ?? cursor.unexpected("a value");
    cursor.index = end;
    return term;
  }

  #readOperand(): Term {
    const { cursor } = this;
    const { type, text, site } = cursor.peek();
    if (type === "number") return this.#number("");
    if (type === "string") return { type: "scalar", value: cursor.take().text, site };
    if (type === "word") {
      const value = LITERALS.get(text);
      if (value === undefined || !cursor.accept(text)) return this.#suffixes(this.name());
      return { type: "scalar", value, site };
    }
    return cursor.nested(() => {
      if (cursor.isSymbol("[")) return this.#suffixes(this.#array());
      if (cursor.isSymbol("{")) return this.#suffixes(this.#setOrObject());
      if (cursor.accept('$"')) return this.#template();
      if (cursor.accept("-")) {
        if (cursor.peek().type === "number") return { ...this.#number("-"), site };
        return operator("minus", { type: "scalar", value: 0, site }, this.#operand());
      }
      cursor.expect("(", "a value");
      const inner = this.value();
      cursor.expect(")");
      return this.#suffixes(inner);
    });
  }

  #number(sign: string): Term {
    const token = this.cursor.take();
    const text = sign + token.text.replace(/^\./, "0.");
    if (!isWithinRange(toScientific(text))) this.cursor.reject("a number is too large or too small", token);
    return { type: "scalar", value: numberFromText(text), site: token.site };
  }

  /** A keyword is a name too where a reference starts with it, and `contains` where it is called. */
  name(): Name {
    const { cursor } = this;
    const { type, text, site } = cursor.peek();
    const isName = !cursor.isKeyword(text) || cursor.touches("[", 1) || (text === "contains" && cursor.touches("(", 1));
    if (type !== "word" || !isName) cursor.unexpected("a name or a value");
    cursor.take();
    return { type: "name", name: text, site };
  }

  /** `.field` and `[key]`, for as long as they follow without a space. */
  keys(): Term[] {
    const { cursor } = this;
    const keys: Term[] = [];
    for (;;) {
      if (cursor.touches("[")) {
        cursor.take();
        keys.push(cursor.nested(() => this.value()));
        cursor.expect("]");
      } else if (cursor.touches(".")) {
        cursor.take();
        if (cursor.peek().type !== "word" || cursor.peek().gap !== "none") cursor.unexpected("the name of a field");
        const { text, site } = cursor.take();
        keys.push({ type: "scalar", value: text, site });
      } else {
        return keys;
      }
    }
  }

  #suffixes(head: Term): Term {
    const { cursor } = this;
    const { site } = head;
    if (head.type === "scalar") return head;
    const keys = this.keys();
    let term = head;
    if (keys.length > 0)
      term = head.type === "ref" ? { ...head, keys: [...head.keys, ...keys] } : { type: "ref", head, keys, site };
    if (!cursor.touches("(")) return term;

    const callee = dottedPath(term) ?? cursor.mismatch("only a function's name can be called");
    const args = this.parenthesised();
    const isEmptySet = callee.join(".") === "set" && args.length === 0;
    return this.#suffixes(isEmptySet ? { type: "set", items: [], site } : { type: "call", callee, args, site });
  }

  parenthesised(): Term[] {
    this.cursor.expect("(");
    return this.cursor.nested(() => this.#list(")", () => this.#item()));
  }

  /** Items up to `closing`, of which `items` are read already. A comma may follow the last. */
  #list<Item>(closing: string, read: () => Item, items: Item[] = []): Item[] {
    const { cursor } = this;
    while (!cursor.accept(closing)) {
      if (items.length > 0) {
        cursor.expect(",", `a comma or ${closing}`);
        if (cursor.accept(closing)) break;
      }
      items.push(read());
    }
    return items;
  }

  #array(): Term {
    const { site } = this.cursor.take();
    const comprehension = this.#comprehension("]");
    if (comprehension) return { type: "comprehension", of: "array", ...comprehension, site };
    return { type: "array", items: this.#list("]", () => this.#item()), site };
  }

  #setOrObject(): Term {
    const { cursor } = this;
    const { site } = cursor.take();
    if (cursor.accept("}")) return { type: "object", entries: [], site };
    const ofSet = this.#comprehension("}");
    if (ofSet) return { type: "comprehension", of: "set", ...ofSet, site };

    const first = this.#item();
    if (!cursor.accept(":")) return { type: "set", items: this.#list("}", () => this.#item(), [first]), site };
    const ofObject = this.#comprehension("}");
    if (ofObject)
      return { type: "comprehension", of: "object", heads: [first, ...ofObject.heads], body: ofObject.body, site };

    const entry = (): [Term, Term] => {
      const key = this.#item();
      cursor.expect(":");
      return [key, this.#item()];
    };
    return { type: "object", entries: this.#list("}", entry, [[first, this.#item()]]), site };
  }

  /** `[a | b]` is a comprehension. The bar is a union only where no body follows it, as in `[a | b, c]`. */
  #comprehension(closing: string): { heads: Term[]; body: Body } | undefined {
    const { cursor } = this;
    if (cursor.isSymbol(closing)) return undefined;
    return cursor.attempt(() => {
      const head = this.#operand();
      return cursor.accept("|") ? { heads: [head], body: this.body(closing) } : undefined;
    });
  }

  #template(): Term {
    const { cursor } = this;
    const opening = cursor.peek(-1);
    if (cursor.version === "v0") cursor.reject("template strings need Rego v1", opening);
    const parts: (string | { term: Term; modifiers: Modifier[] })[] = [cursor.take().text];
    while (!cursor.accept('"$')) {
      cursor.expect("{");
      const hole = { term: this.value(), modifiers: this.#modifiers() };
      cursor.expect("}");
      parts.push(hole, cursor.take().text);
    }
    return { type: "template", parts, site: opening.site };
  }
}

function operator(builtin: string, ...args: [Term, ...Term[]]): Term {
  return { type: "operator", builtin, args, site: args[0].site };
}
