import { pastLimit } from "../input-error.js";
import type { InputError } from "../input-error.js";
import type { Segment } from "../source.js";

export const TEMPLATE_PLACEHOLDER =
  "a {{ }} placeholder was never filled in; render the template first, or quote the value";

export const MALFORMED_TAG = "a tag is malformed; quote a value that starts with !";

/** The engine's reasons that quote the text, which could be a password that starts with * or !, or that are obscure. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^unidentified alias/, "an alias refers to no anchor; quote a value that starts with *"],
  [/\btag\b/, MALFORMED_TAG],
  [/^tab characters/, "a tab is used as indentation; YAML takes only spaces"],
  [/^bad indentation of a mapping/, 'the indentation does not fit, or a value that holds ": " is not quoted'],
  [/^can not read (a block mapping|an implicit mapping)/, "a line above or here lacks the colon after its key"],
  [/^end of the stream or a document separator/, "this line does not fit the document above it"],
  [/^directives end mark/, "Kubernetes does not take a % directive"],
];

/** What pasting and merging leave behind. It is hard to see, and the engine stops some lines later. */
const LEFTOVERS: readonly (readonly [RegExp, string])[] = [
  [/^<{7} /m, "a merge conflict is unresolved"],
  [/^```/m, "a Markdown code fence was copied with the text"],
  [/^\uFEFF/m, "a byte order mark stands inside a document"],
  [/^[ -]*(?:[\w./-]+:)?\u00A0/m, "a no-break space (U+00A0) stands where YAML needs an ordinary space"],
];

/** Says why the engine stopped, in words that help and that show none of the text. */
export function explainSyntaxError(segment: Segment, reason: string, offset: number): InputError {
  if (reason.startsWith("nesting exceeded")) return pastLimit("nesting", segment.positionOfFault(offset));

  const { text } = segment;
  const lineEnd = text.indexOf("\n", offset);
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
  if (/^[\s-]*(?:[\w./-]+: +)?\{\{/.test(line)) return segment.syntaxError(TEMPLATE_PLACEHOLDER, offset);

  for (const [pattern, message] of LEFTOVERS) {
    const found = text.search(pattern);
    if (found >= 0) return segment.syntaxError(message, found);
  }
  return segment.syntaxError(REWORDINGS.find(([pattern]) => pattern.test(reason))?.[1] ?? reason, offset);
}
