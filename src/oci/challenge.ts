export interface Challenge {
  /** In lower case. */
  scheme: string;
  parameters: Map<string, string>;
}

/** Reads a WWW-Authenticate header. Of several challenges, Bearer is taken. */
export function parseChallenge(header: string): Challenge | undefined {
  const challenges: Challenge[] = [];
  for (const [, name = "", quoted, bare] of header.matchAll(
    /([\w-]+)(?:[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g,
  )) {
    const value = quoted?.replaceAll(/\\(.)/g, "$1") ?? bare;
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(name.toLowerCase(), value);
  }
  return challenges.find(({ scheme }) => scheme === "bearer") ?? challenges[0];
}
