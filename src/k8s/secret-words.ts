// What tells a secret by its looks alone.

const SECRET_WORD = String.raw`passw(?:or)?d|passphrase|pass\b|pwd|secret|token|credential|auth\b|authorization|dsn|salt\b|connection ?string|(?<!topology )key$`;
const SECRET_KEY = new RegExp(SECRET_WORD);
const PASSWORD_KEY =
  /(?:passw(?:or)?d|passphrase|\bpwd|(?<!\b(?:proxy|fastcgi|uwsgi|grpc))(?<=\w) pass|token|\b(?:client|app|api|jwt|cookie|session|shared|signing) ?secret|\b(?:api|secret access|private|encryption|license|master) ?key)$/;
const REFERENCE = /^existing |\b(?:name|ref|path|file|enabled)$|pull secrets$/;
/** A setting, a URL's user or password, a header's token, or a key in PEM. */
const CREDENTIAL =
  /(?:passw(?:or)?d|secret|token|api[-_]?key|dsn)["']?\s*[:=]\s*\S|:\/\/(?!git@)[^\s/@]+@|\bBearer \S|PRIVATE KEY/i;
/** The name in `name: value`, `"name": value`, `name=value` or `--name value`. */
const SETTING_NAME = /(?<![\w.-])(?:[\w.-]+(?=\\?["']?\s*[:=]\s*\S)|--[\w.-]+(?= +[^\s-]))/g;

/** Such as `adminPassword` or `DB_PASS`, but not `existingSecret` or `secretName`, which only say where one is. */
export function looksSecret(key: string): boolean {
  const words = wordsOfKey(key);
  return SECRET_KEY.test(words) && !REFERENCE.test(words);
}

/** Stricter than `looksSecret`, for where a wrong guess costs something: `DB_PASS`, but not `key` or `authMode`. */
export function namesPassword(key: string): boolean {
  const words = wordsOfKey(key).trim();
  return PASSWORD_KEY.test(words) && !/\b(?:existing|use|enable|disable|require|allow)\b/.test(words);
}

function wordsOfKey(key: string): string {
  return key.replaceAll(/(?<=[a-z\d])(?=[A-Z])|[-_./]/g, " ").toLowerCase();
}

/** Whether a longer text, such as a file of settings, a command or a URL, has a password or a key in it. */
export function holdsCredential(text: string): boolean {
  return CREDENTIAL.test(text) || (text.match(SETTING_NAME) ?? []).some(looksSecret);
}
