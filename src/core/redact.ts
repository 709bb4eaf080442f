export const HIDDEN = "***";

/** Hiding every "1" or "on" would garble all text, and show where the secret is. */
const SHORTEST = 4;

/** Messages quote URLs and image names, and either may carry a password. */
export function hideCredentials(text: string): string {
  return text.includes("@") ? text.replaceAll(/:[^\s/:@"]{1,256}@(?!sha\d)/g, `:${HIDDEN}@`) : text;
}

/** Takes known secrets out of text that came from elsewhere: as they are, line by line, in base64 and in JSON. */
export class Redactor {
  readonly #forms = new Set<string>();
  #longestFirst: string[] | undefined;

  constructor(private readonly shortest = SHORTEST) {}

  add(secret: string): void {
    if (secret.length < this.shortest) return;
    const lines = secret.split(/\r?\n/).map((line) => line.trim());
    const base64 = Buffer.from(secret).toString("base64");
    for (const form of [secret, ...lines, JSON.stringify(secret).slice(1, -1), base64, base64.replace(/=+$/, "")])
      if (form.trim().length >= this.shortest) this.#forms.add(form);
    this.#longestFirst = undefined;
  }

  readonly hide = (text: string): string => {
    this.#longestFirst ??= [...this.#forms].toSorted((a, b) => b.length - a.length);
    return this.#longestFirst.reduce((rest, form) => rest.replaceAll(form, HIDDEN), text);
  };
}
