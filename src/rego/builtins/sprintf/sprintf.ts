import { numberText } from "../../values/decimal.js";
import { toDisplay } from "../../values/format.js";
import { isNumber } from "../../values/value.js";
import type { Value } from "../../values/value.js";
import { formatOperand, PLAIN, typeOf } from "./verbs.js";
import type { Directive, Operand } from "./verbs.js";

// Go's fmt.Sprintf, with its notes on mistakes. Policy tests compare messages exactly, mistakes included.

const DIRECTIVE = /%([-+# 0]*)(?:\[([^\]]*)\])?(\*|\d+)?(?:(\.)(?:\[([^\]]*)\])?(\*|\d+)?)?(?:\[([^\]]*)\])?(.?)/gsu;
const LARGEST_WIDTH = 1e6;

/** Go is given an integer, a float or a string. Anything else arrives as its Rego notation. */
function toOperand(value: Value): Operand {
  if (!isNumber(value)) return toDisplay(value);
  const text = numberText(value);
  if (/^-?\d+$/.test(text)) return BigInt(text);
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

export function sprintf(format: string, values: readonly Value[]): string {
  const operands = values.map(toOperand);
  let next = 0;
  let isReordered = false;

  type Part = string | undefined;
  const text = format.replaceAll(
    DIRECTIVE,
    (
      _,
      flags: string,
      widthIndex: Part,
      width: Part,
      dot: Part,
      precisionIndex: Part,
      precision: Part,
      verbIndex: Part,
      verb: string,
    ) => {
      let notes = "";
      let hasBadIndex = false;
      const moveTo = (index: Part): void => {
        if (index === undefined) return;
        isReordered = true;
        if (/^\d+$/.test(index) && Number(index) >= 1 && Number(index) <= operands.length) next = Number(index) - 1;
        else hasBadIndex = true;
      };
      const readSize = (index: Part, written: Part, name: string): number | undefined => {
        moveTo(index);
        if (written !== "*") {
          hasBadIndex ||= index !== undefined && written !== undefined;
          return written === undefined ? undefined : Math.min(Number(written), LARGEST_WIDTH);
        }
        const size = next < operands.length ? operands[next++] : undefined;
        const isUsable =
          typeof size === "bigint" && size <= LARGEST_WIDTH && size >= (name === "WIDTH" ? -LARGEST_WIDTH : 0);
        if (!isUsable) notes += `%!(BAD${name})`;
        return isUsable ? Number(size) : undefined;
      };

      const signedWidth = readSize(widthIndex, width, "WIDTH") ?? 0;
      const places = dot && (readSize(precisionIndex, precision, "PREC") ?? (precision ? undefined : 0));
      moveTo(verbIndex);
      if (verb === "") return `${notes}%!(NOVERB)`;
      if (verb === "%") return `${notes}%`;
      if (hasBadIndex) return `${notes}%!${verb}(BADINDEX)`;
      const operand = operands[next];
      if (operand === undefined) return `${notes}%!${verb}(MISSING)`;
      next++;
      const directive: Directive = {
        verb,
        flags: signedWidth < 0 ? `${flags}-` : flags,
        width: Math.abs(signedWidth),
        precision: typeof places === "number" ? places : undefined,
      };
      return notes + formatOperand(operand, directive);
    },
  );

  if (isReordered || next >= operands.length) return text;
  const extras = operands.slice(next).map((operand) => `${typeOf(operand)}=${formatOperand(operand, PLAIN)}`);
  return `${text}%!(EXTRA ${extras.join(", ")})`;
}
