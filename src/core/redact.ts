export const HIDDEN = "***";

/** Hiding every "1" or "on" would garble all text, and show where the secret is. */
const SHORTEST = 4;

/** Takes known secrets out of text that came from elsewhere: as they are, line by line, in base64 and in JSON. */
export class Redactor {
  #forms: string[] = [];

  add(secret: string): void {
    const lines = secret.split(/\r?\n/).map((line) => line.trim());
    const forms = [
      secret,
      ...lines,
      JSON.stringify(secret).slice(1, -1),
      Buffer.from(secret).toString("base64").replace(/=+$/, ""),
    ];
    if (secret.length < SHORTEST) return;
    this.#forms = [...new Set([...this.#forms, ...forms])]
      .filter(({ length }) => length >= SHORTEST)
      .toSorted((a, b) => b.length - a.length);
  }

  readonly hide = (text: string): string => this.#forms.reduce((rest, form) => rest.replaceAll(form, HIDDEN), text);
}
