import { LookupError } from "../../../core/errors.js";
import { setKey } from "../../../core/value.js";
import { shellQuote } from "../../../host/shell.js";
import type { Readings } from "../facts.js";
import { ABSENT, HELPERS } from "./questions.js";

export type Questions = readonly (readonly [name: string, command: string])[];

export interface Privilege {
  become: boolean;
  password?: string;
}

/**
 * The one script for a node. `mark` frames each answer: it sheds what a login prints, and shows a cut-off reply.
 * Each part is a function whose input is /dev/null, or a command that reads would swallow the rest of the script.
 */
export function nodeScript(questions: Questions, mark: string, { become, password }: Privilege): string {
  const asked = questions.map(([, command], index) => `{ ${command}; } 2>&1; printf '\\n${mark} ${index} %s\\n' $?`);
  const body = `ask() {${HELPERS}printf '\\n${mark} begin 0\\n'\n${asked.join("\n")}\n}\nask </dev/null\n`;
  // Should sudo not ask for it after all, the password must not be read as a command.
  const skipPassword = `until [ "$line" = ${mark} ]; do read -r line || exit; done; exec sh -s`;
  const withPassword = `
    password=${shellQuote(password ?? "")}
    printf '%s\\n' "$password" | sudo -k -S -p '' true || return
    printf '%s\\n' "$password" ${mark} "$body" | sudo -k -S -p '' sh -c ${shellQuote(skipPassword)}`;
  const asRoot = `
  if [ "$(id -u)" = 0 ]; then eval "$body"
  elif sudo -n true ${password === undefined ? "" : "2>/dev/null"}; then printf %s "$body" | sudo -n sh -s
  else ${password === undefined ? "return 1" : withPassword}
  fi`;
  return `main() {\n  body=${shellQuote(body)}\n${become ? asRoot : 'eval "$body"'}\n}\nmain </dev/null; echo ${mark}-end\n`;
}

/** Throws a `LookupError` unless every question has its answer. */
export function parseTranscript(transcript: string, questions: Questions, mark: string): Readings {
  const [, begin, , ...parts] = transcript.split(new RegExp(`\\n${mark} (\\w+) (\\d+)\\n`));
  if (begin !== "begin") throw new LookupError("the script did not start, or sudo refused it");
  const readings: Readings = {};
  for (const [index, [name]] of questions.entries()) {
    const [printed = "", label, code] = parts.slice(index * 3, index * 3 + 3);
    if (label !== String(index)) throw new LookupError("its answer was cut off");
    const [status, text] = [Number(code), printed.trimEnd()];
    setKey(readings, name, status === 0 ? text : status === ABSENT ? null : { status, text });
  }
  return readings;
}
