import { printable } from "./terminal.js";

/** Text that stays text in XML and HTML, in an attribute too. */
export function markupText(text: string): string {
  return printable(text)
    .replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replaceAll(/[\p{Surrogate}\uFFFE\uFFFF]/gu, "\uFFFD");
}
