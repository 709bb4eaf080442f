// One RFC 5322 mailbox, as Go's net/mail reads it.

const LETTER = String.raw`[\w!#$%&'*+\-/=?^\`{|}~\x80-\uffff]`;
const DOT_ATOM = String.raw`${LETTER}+(?:\.${LETTER}+)*`;
const QUOTED_LETTER = String.raw`(?:[\t !#-[\]-~\x80-\uffff]|\\[\t -~\x80-\uffff])`;
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const DOMAIN = String.raw`(?:${DOT_ATOM}|\[${OCTET}(?:\.${OCTET}){3}\]|\[[\da-fA-F]{0,4}(?::[\da-fA-F]{0,4}){2,7}\])`;
const ADDRESS = new RegExp(String.raw`^[ \t]*(?:${DOT_ATOM}|"${QUOTED_LETTER}+")@[ \t]*${DOMAIN}`);
const NAME_WORD = new RegExp(String.raw`^[ \t]*(?:(?:${LETTER}|\.)+|"${QUOTED_LETTER}*")`);

/** `a@b` or `Name <a@b>`, with blanks around it and comments after it. A list of addresses is not one. */
export function isEmail(text: string): boolean {
  const rest = afterMailbox(text, true);
  return rest !== undefined && afterComments(rest) === "";
}

/** The text that follows a mailbox at its start, if there is one. So with the other `after` functions. */
function afterMailbox(text: string, mayBeGroup: boolean): string | undefined {
  const bare = after(ADDRESS, text);
  if (bare !== undefined) return bare;

  const rest = afterName(text);
  if (rest?.startsWith("<")) return after(/^>/, after(ADDRESS, rest.slice(1)));
  // "team: a@b;" is a group, and a group of one counts as its member.
  if (!mayBeGroup || !rest?.startsWith(":")) return undefined;
  return after(/^;/, afterComments(afterMailbox(rest.slice(1), false)));
}

function afterName(text: string): string | undefined {
  const start = text.replace(/^[ \t]+/, "");
  if (start.startsWith("<")) return start;
  let rest = after(NAME_WORD, start);
  for (let next = rest; next !== undefined; next = after(NAME_WORD, rest)) rest = afterComments(next);
  return rest;
}

function afterComments(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "(") depth++;
    else if (depth === 0 && character !== " " && character !== "\t") return text.slice(index);
    else if (character === ")") depth--;
    else if (character === "\\") index++;
  }
  return depth === 0 ? "" : undefined;
}

function after(pattern: RegExp, text: string | undefined): string | undefined {
  const match = text === undefined ? null : pattern.exec(text);
  return match ? text?.slice(match[0].length) : undefined;
}
