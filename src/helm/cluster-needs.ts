import { attempt } from "../input/input-error.js";
import { roughText } from "../input/sniff.js";
import { isBuiltIn } from "../k8s/resource.js";
import type { ChartPlaces } from "./chart-places.js";

// A template may refuse to render because it misses something that the real cluster has. That is no fault of the chart.

/** Whether a piece of a template asks the cluster. */
export type Question = (code: string) => boolean;

export const looksUp: Question = (code) => /(?<![\w.$"])lookup\s/.test(code);

export const asksForCustomApi: Question = (code) =>
  [...code.matchAll(/APIVersions\.Has\s+"([^"/]+\/[^"/]+)/g)].some(([, apiVersion = ""]) => !isBuiltIn({ apiVersion }));

/** Whether the action at which helm stopped, or a condition around it, uses the answer to such a question. */
export function stemsFrom(asks: Question, refusal: string, chart: ChartPlaces): boolean {
  return [...chart.all()].some(({ stored }) =>
    [...stored.files].some(([name, read]) => {
      const text = name.startsWith("templates/") ? attempt(() => roughText(read())) : "";
      return typeof text === "string" && asks(text) && failsIn(name, text, asks, refusal);
    }),
  );
}

function failsIn(name: string, text: string, asks: Question, refusal: string): boolean {
  const answers = new Set<string>();
  /** For each open block, whether its condition uses an answer. */
  const blocks: boolean[] = [];
  let line = 1;
  for (const piece of text.split(/(\{\{[^]*?\}\})/)) {
    const first = line;
    line += piece.split("\n").length - 1;
    if (!piece.startsWith("{{") || /^\{\{-?\s*\/\*/.test(piece)) continue;
    const usesAnswer = asks(piece) || (piece.match(/\$\w+/g) ?? []).some((variable) => answers.has(variable));
    const [, assigned] = /(\$\w+)\s*:?=/.exec(piece) ?? [];
    if (assigned && usesAnswer) answers.add(assigned);

    const [, keyword = ""] = /^\{\{-?\s*(\w*)/.exec(piece) ?? [];
    const isFail = /\bfail\b/.test(piece);
    if ((usesAnswer || (isFail && blocks.includes(true))) && isMeant(piece, `/${name}:${first}:`, refusal)) return true;
    if (keyword === "end") blocks.pop();
    else if (keyword === "else") blocks.push(blocks.pop() === true || usesAnswer);
    else if (/^(?:if|with|range|define|block)$/.test(keyword)) blocks.push(usesAnswer);
  }
  return false;
}

/** For a `fail` in a named template, helm gives only the line that includes it, so its message must tell. */
function isMeant(action: string, place: string, refusal: string): boolean {
  const message = /\b(?:fail|required)\b/.test(action) ? /"([^"%\\]{8,})/.exec(action)?.[1] : undefined;
  return message === undefined ? refusal.includes(place) : refusal.includes(message);
}
