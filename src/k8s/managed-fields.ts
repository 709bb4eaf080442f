import { isMap, listAt, stringAt, valueAt } from "../core/value.js";
import type { Path, Value } from "../core/value.js";
import { tryParseJson } from "../input/json.js";
import { covers, holdsQuantities, isSame } from "./compare.js";

/** A field that a manifest sets otherwise than the live object has it, and that another writer owns. */
export interface ForeignField {
  manager: string;
  path: Path;
  /** Whether the live value is also not what the earlier manifest said. */
  wasEdited: boolean;
}

interface Sides {
  before: Value | undefined;
  after: Value | undefined;
  live: Value | undefined;
}

export function foreignFields(sides: Sides, ownManager: string): ForeignField[] {
  return listAt(sides.live, "metadata", "managedFields")
    .filter((entry) => stringAt(entry, "manager") !== ownManager && stringAt(entry, "subresource") !== "status")
    .flatMap((entry) =>
      [...differences(valueAt(entry, "fieldsV1"), sides, [])].map((found) => ({
        manager: stringAt(entry, "manager"),
        ...found,
      })),
    )
    .filter(({ path }) => path[0] !== "status");
}

/** `owned` names fields as `f:NAME`, and the items of a list as `k:` and their key fields. */
function* differences(
  owned: Value | undefined,
  { before, after, live }: Sides,
  path: Path,
): Generator<Omit<ForeignField, "manager">> {
  if (!isMap(owned) || after === undefined || after === null) return;
  if (Object.keys(owned).length === 0) {
    // An empty map is owned as such, whoever then puts keys in it.
    if (path.length === 0 || (isMap(live) && Object.keys(live).length === 0)) return;
    const areQuantities = path.some((step) => typeof step === "string" && holdsQuantities(step));
    const isSelector = isMap(live) && /selector$/i.test(String(path.at(-1)));
    const agrees = (wanted: Value | undefined): boolean =>
      isSelector ? isSame(live, wanted) : covers(live, wanted, areQuantities);
    if (!agrees(after)) yield { path, wasEdited: before === undefined || !agrees(before) };
    return;
  }
  for (const [name, inner] of Object.entries(owned)) {
    const key = name.slice(2);
    if (name.startsWith("f:"))
      yield* differences(
        inner,
        { before: valueAt(before, key), after: valueAt(after, key), live: valueAt(live, key) },
        [...path, key],
      );
    if (!name.startsWith("k:")) continue;
    const keyFields = tryParseJson(key);
    const index = indexOfItem(after, keyFields);
    const itemIn = (list: Value | undefined): Value | undefined => listAt(list)[indexOfItem(list, keyFields)];
    yield* differences(inner, { before: itemIn(before), after: itemIn(after), live: itemIn(live) }, [...path, index]);
  }
}

/** The one key field that has a default is a port's protocol. */
function indexOfItem(list: Value | undefined, keyFields: Value | undefined): number {
  const wanted = Object.entries(isMap(keyFields) ? keyFields : {});
  return listAt(list).findIndex((item) =>
    wanted.every(([name, value]) => (valueAt(item, name) ?? (name === "protocol" ? "TCP" : undefined)) === value),
  );
}
