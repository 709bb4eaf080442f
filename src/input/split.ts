import { Segment } from "./source.js";
import type { Source } from "./source.js";

/**
 * Cuts a file into documents by line, before any parsing, as Kubernetes does.
 * A separator ends a document whenever a line precedes it, so a comment above `---` is an empty document.
 */
export function* splitDocuments(source: Source): Generator<Segment> {
  const { text } = source;
  const marker = /[\n\r](?:---|\.\.\.)/g;
  let start = 0;
  let lineStart = text.startsWith("---") ? 0 : nextMatch(marker, text, 0);

  while (lineStart >= 0) {
    const lineEnd = /\n|\r\n?|$/g;
    lineEnd.lastIndex = lineStart;
    lineEnd.test(text);
    const next = lineEnd.lastIndex;

    const rest = text.slice(lineStart + 3, next).trim();
    if (rest === "" || rest.startsWith("#")) {
      if (lineStart > start) {
        yield segmentOf(source, start, lineStart);
        start = next;
      }
    } else if (text[lineStart] === "-") {
      throw new Segment(source, lineStart, next).syntaxError("only a comment may follow the separator ---", 0);
    }
    lineStart = nextMatch(marker, text, next - 1);
  }
  if (start < text.length) yield segmentOf(source, start, text.length);
}

function nextMatch(marker: RegExp, text: string, from: number): number {
  marker.lastIndex = from;
  return marker.test(text) ? marker.lastIndex - 3 : -1;
}

/** Files that were joined together keep their byte order marks. */
function segmentOf(source: Source, start: number, end: number): Segment {
  return new Segment(source, source.text[start] === "\uFEFF" ? start + 1 : start, end);
}
