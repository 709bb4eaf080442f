import { isSecret, mapScalars } from "../cluster/withhold.js";
import type { Site } from "../cluster/withhold.js";
import { isMap, stringAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { mapAt } from "../gitops/fields.js";
import { CRD_KIND } from "../k8s/crd/model.js";
import { refOf } from "../k8s/object.js";
import { groupKindOf, LAST_APPLIED, secretData } from "../k8s/resource.js";
import { namesPassword } from "../k8s/secret-words.js";
import { UNKNOWN_VALUE } from "../objects/unknown-values.js";

// What `render` hides. The stand-in is one that `check` takes for a value that it cannot read.

/** No server takes this as a label, so the object cannot replace a real password with the stand-in. */
const REFUSED_LABEL = { "holdshort/hidden": `${UNKNOWN_VALUE}: render with --show-values to apply this object` };

/** `scheme://user:password@`, and a token in place of both. A short name alone is a user's. */
const IN_URL = /(?<=:\/\/[^\s/:@"']{0,256}:)(?!\d+\/)[^\s"']{1,512}(?=@(?!sha\d))|(?<=:\/\/)[^\s/:@"']{20,256}(?=@)/g;
/** `user:password@tcp(host)`, as Go's MySQL driver takes it. */
const IN_DSN = /(?<=\w:)[^\s:@"']{1,256}(?=@(?:tcp|unix)\()/g;
const IN_HEADER = /(?<=\bBearer |\bAuthorization["']?[:=]? *["']?Basic )[\w.~+/=-]{8,}/g;
const IN_PEM = /(?<=PRIVATE KEY-----\s)[\w\s+/=:,\\-]+?(?=\s-----END)/g;
/** What comes before the value in `name: value`, `"name": "value"`, `name=value` or `--name value`. */
const SETTING = /(?<![\w.-])(?:([\w.-]+)\\?["']?(?:[ \t]*=[ \t]*|:[ \t]+|:(?=\\?"))|(--[\w.-]+) +(?!-))/g;
const SETTING_VALUE = /(?<quote>\\?["'])(?<quoted>[^\n]*?)(?<!\\)\k<quote>|[^\s"'&;]+/y;

/** A variable, a template, a path, a switch or an encrypted value says nothing secret. */
const NOT_A_PASSWORD =
  /^(?:$|\$+[({]|\$+[A-Z_][A-Z\d_]*$|\{\{|[|>{[][-+]?$|(?:\/[a-z\d._-]+){2,}$|ENC\[|(?:true|false|null)$)/;
/** A shorter password may be an ordinary word. */
const SHORTEST_COPY = 8;

const standIn = (text: string): string => (NOT_A_PASSWORD.test(text) ? text : UNKNOWN_VALUE);

/** Makes a function that hides what is secret in one of these objects. */
export function secretHider(objects: readonly Value[]): (object: Value) => Value {
  const copies = patternOfPasswords(objects);
  return (object) => {
    if (!isMap(object) || groupKindOf(refOf(object)) === CRD_KIND) return object;
    let hasHidden = false;
    const rest = groupKindOf(refOf(object)) === "Secret" ? withoutData(object) : object;
    const shown = mapScalars(rest, (scalar, site) => {
      const text = String(scalar);
      const hidden = withoutPasswords(copies && site.isFreeText ? text.replaceAll(copies, UNKNOWN_VALUE) : text, site);
      hasHidden ||= hidden !== text;
      return hidden === text ? scalar : hidden;
    });
    if (!isMap(shown) || (!hasHidden && rest === object)) return object;
    const labels = { ...mapAt(shown, "metadata", "labels"), ...REFUSED_LABEL };
    return { ...shown, metadata: { ...mapAt(shown, "metadata"), labels } };
  };
}

/** Finds the passwords of the Secrets, which a chart may have put into other objects too. */
function patternOfPasswords(objects: readonly Value[]): RegExp | undefined {
  const names = objects.map((object) => stringAt(object, "metadata", "name")).join("\n");
  const spellings = objects
    .filter(isSecret)
    .flatMap((secret) => Object.entries(secretData(secret)).filter(([key]) => namesPassword(key)))
    .map(([, encoded]) => Buffer.from(encoded, "base64").toString().trim())
    .filter((text) => text.length >= SHORTEST_COPY && standIn(text) !== text && !names.includes(text))
    .flatMap((text) => [text, Buffer.from(text).toString("base64"), encodeURIComponent(text)])
    .toSorted((a, b) => b.length - a.length);
  const escaped = spellings.map((text) => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`));
  return escaped.length > 0 ? new RegExp(escaped.join("|"), "g") : undefined;
}

function withoutPasswords(text: string, { isFreeText, name }: Site): string {
  if (isFreeText && namesPassword(name)) return standIn(text);
  const rest = [IN_URL, IN_DSN, IN_HEADER, IN_PEM].reduce((left, pattern) => left.replaceAll(pattern, standIn), text);
  return withoutPasswordSettings(rest);
}

function withoutPasswordSettings(text: string): string {
  let [shown, done] = ["", 0];
  for (const { index, 0: start, 1: key, 2: flag } of text.matchAll(SETTING)) {
    if (index < done || !namesPassword(key ?? flag ?? "")) continue;
    SETTING_VALUE.lastIndex = index + start.length;
    const value = SETTING_VALUE.exec(text);
    if (!value) continue;
    const { quote = "", quoted = value[0] } = value.groups ?? {};
    shown += text.slice(done, value.index) + quote + standIn(quoted) + quote;
    done = SETTING_VALUE.lastIndex;
  }
  return shown + text.slice(done);
}

/** The same object if it has no data. */
function withoutData(secret: ValueMap): ValueMap {
  const hidden: ValueMap = {};
  for (const field of ["data", "stringData"]) {
    const data = secret[field];
    const keys = isMap(data) ? Object.keys(data) : undefined;
    if (data && keys?.length !== 0)
      hidden[field] = keys ? Object.fromEntries(keys.map((key) => [key, UNKNOWN_VALUE])) : UNKNOWN_VALUE;
  }
  const annotations = mapAt(secret, "metadata", "annotations");
  // Tools such as kubectl and kapp keep a copy of the whole object in an annotation.
  const copies = Object.keys(annotations).filter(
    (key) => key === LAST_APPLIED || stringAt(annotations, key).startsWith("{"),
  );
  if (copies.length > 0) {
    const replaced = Object.fromEntries(copies.map((key) => [key, UNKNOWN_VALUE]));
    hidden.metadata = { ...mapAt(secret, "metadata"), annotations: { ...annotations, ...replaced } };
  }
  return Object.keys(hidden).length > 0 ? { ...secret, ...hidden } : secret;
}
