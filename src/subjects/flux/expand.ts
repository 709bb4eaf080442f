import { reserve } from "../../core/memory.js";
import { UNKNOWN_VALUE } from "../../objects/unknown-values.js";

// The `${NAME}` of Flux. It looks like a shell's, but `$NAME` stays, `$$` is one dollar, and `:+` gives a default.

export class BadExpression extends Error {}

/** Undefined for a variable that is not set. `hasDefault` is whether the expression can do without it. */
export type Lookup = (name: string, hasDefault: boolean) => string | undefined;

/** Throws a `BadExpression`. */
export function expand(text: string, lookup: Lookup): string {
  return new Expansion(text, lookup).all();
}

const NAME = /[\p{L}\p{Nd}_]+/uy;
const OPERATOR = /:[-=?+]|[:=]|[,^]{1,2}|\/[/#%]?|##?|%%?|(?=\})/y;
const UP_TO_BRACE = /(?:(?!\$\{)[^}])+/y;
const UP_TO_COLON = /(?:(?!\$\{)[^:}])+/y;
const PATTERN = /(?:\$\$|\\[/\\]|(?!\$\{)[^/])+/y;
const REPLACEMENT = /(?:\$\$|\\[/\\]|(?!\$\{)[^}])+/y;
const DEEPEST = 100;

class Expansion {
  #at = 0;
  #depth = 0;

  constructor(
    private readonly text: string,
    private readonly lookup: Lookup,
  ) {}

  all(): string {
    let result = "";
    while (this.#at < this.text.length) {
      if (this.#take(/\$\$/y) !== undefined) result += "$";
      else result += this.#reference() ?? this.#need(/\$|[^$]+/y);
    }
    // So far the copies of a value share their characters.
    reserve(2 * result.length);
    return result;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const [found] = pattern.exec(this.text) ?? [];
    this.#at += found?.length ?? 0;
    return found;
  }

  #need(pattern: RegExp): string {
    const found = this.#take(pattern);
    if (found === undefined) throw new BadExpression();
    return found;
  }

  #reference(): string | undefined {
    if (this.#take(/\$\{/y) === undefined) return undefined;
    if (++this.#depth > DEEPEST) throw new BadExpression();
    const result = this.#take(/#/y) === undefined ? this.#operation() : this.#length();
    this.#need(/\}/y);
    this.#depth--;
    return result;
  }

  #length(): string {
    const value = this.lookup(this.#need(NAME), false) ?? "";
    return value.includes(UNKNOWN_VALUE) ? UNKNOWN_VALUE : String(Buffer.byteLength(value));
  }

  #operation(): string {
    const [name, operator] = [this.#need(NAME), this.#need(OPERATOR)];
    const isDefault = /^(?::.|=)$/.test(operator);
    const value = this.lookup(name, isDefault) ?? "";
    if (operator === "") return value;
    if (isDefault) {
      let fallback = "";
      while (this.text[this.#at] !== "}") fallback += this.#argument(UP_TO_BRACE);
      return value || fallback;
    }
    const result = this.#edit(operator, value);
    return value.includes(UNKNOWN_VALUE) ? UNKNOWN_VALUE : result;
  }

  #edit(operator: string, value: string): string {
    if (operator === ":") {
      const start = this.#argument(UP_TO_COLON);
      return substring(value, start, this.#take(/:+/y) === undefined ? undefined : this.#argument(UP_TO_BRACE));
    }
    if (operator.startsWith("/")) {
      const pattern = this.#argument(PATTERN);
      this.#need(/\/+/y);
      return replace(operator, value, pattern, this.text[this.#at] === "}" ? undefined : this.#argument(REPLACEMENT));
    }
    return /[#%]/.test(operator) ? trim(operator, value, this.#argument(UP_TO_BRACE)) : recase(operator, value);
  }

  #argument(form: RegExp): string {
    const hasEscapes = form === PATTERN || form === REPLACEMENT;
    return this.#reference() ?? this.#need(form).replaceAll(/\$\$|\\[/\\]/g, (pair) => pair.slice(hasEscapes ? 1 : 0));
  }
}

function recase(operator: string, value: string): string {
  if (operator === ",^" || operator === "^,") return value;
  const change = (text: string): string => (operator.startsWith("^") ? text.toUpperCase() : text.toLowerCase());
  return operator.length === 2 ? change(value) : value.replace(/^./su, change);
}

function substring(value: string, start: string, length: string | undefined): string {
  if ([start, length ?? "0"].some((text) => !/^[-+]?\d+$/.test(text))) return value;
  const rest = Buffer.from(value).subarray(Number(start));
  if (Number(length) < 0) throw new BadExpression();
  return rest.subarray(0, length === undefined ? undefined : Number(length)).toString();
}

function replace(operator: string, value: string, pattern: string, replacement: string | undefined): string {
  if (operator === "/") return value.replace(pattern, () => replacement ?? "");
  if (operator === "//") {
    reserve(2 * value.split(pattern).length * (replacement?.length ?? 0));
    return value.replaceAll(pattern, () => replacement ?? "");
  }
  if (replacement === undefined) return value;
  if (operator === "/#") return value.startsWith(pattern) ? replacement + value.slice(pattern.length) : value;
  return value.endsWith(pattern) ? value.slice(0, value.length - pattern.length) + replacement : value;
}

function trim(operator: string, value: string, pattern: string): string {
  const isAtEnd = operator.startsWith("%");
  const inOrder = (text: string): string[] => (isAtEnd ? Array.from(text).toReversed() : Array.from(text));
  const characters = inOrder(value);
  const lengths = lengthsMatching(inOrder(pattern).join(""), characters).filter((length) => length > 0);
  const rest = characters.slice(operator.length === 2 ? lengths.at(-1) : lengths[0]);
  return inOrder(rest.join("")).join("");
}

/** How long the starts of a text are that a glob matches, in ascending order. */
function lengthsMatching(glob: string, characters: readonly string[]): number[] {
  let lengths = [0];
  for (const [step] of glob.matchAll(/\[[^\]]+\]|\\?./gsu)) {
    const [shortest] = lengths;
    if (step === "[" || shortest === undefined) return [];
    lengths =
      step === "*"
        ? Array.from({ length: characters.length - shortest + 1 }, (_, more) => shortest + more)
        : lengths.filter((length) => fits(step, characters[length])).map((length) => length + 1);
  }
  return lengths;
}

function fits(step: string, character: string | undefined): boolean {
  if (character === undefined) return false;
  if (!step.startsWith("[")) return step === "?" || step.replace(/^\\/, "") === character;
  const ranges = [...step.replace(/^\[\^?|\]$/g, "").matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== step.startsWith("[^");
}
