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

/** Says why the engine stopped, in words that help and that show none of the text. */
export function explainSyntaxError(segment: Segment, reason: string, offset: number): InputError {
  if (reason.startsWith("nesting exceeded")) return pastLimit("nesting", segment.positionOfFault(offset));

  const { text } = segment;
  const lineEnd = text.indexOf("\n", offset);
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
  if (/^[\s-]*(?:[\w./-]+: +)?\{\{/.test(line)) return segment.syntaxError(TEMPLATE_PLACEHOLDER, offset);

  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) return segment.syntaxError("a merge conflict is unresolved", conflict);

  const mark = text.lastIndexOf("\n\uFEFF", offset);
  if (mark >= 0) return segment.syntaxError("a byte order mark stands inside a document", mark + 1);
  return segment.syntaxError(REWORDINGS.find(([pattern]) => pattern.test(reason))?.[1] ?? reason, offset);
}
