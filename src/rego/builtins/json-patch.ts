import { fail, wrongType } from "../error.js";
import { lookup } from "../values/collections.js";
import { entriesOf, objectOf, withEntry } from "../values/objects.js";
import { equal } from "../values/order.js";
import { filterSet, setOf } from "../values/sets.js";
import { ANY, isArray, isCollection, isObject, RegoSet } from "../values/value.js";
import type { Collection, Value } from "../values/value.js";
import { anything, array, pure } from "./builtin.js";
import type { Builtins } from "./builtin.js";
import { readPath } from "./json-paths.js";
import type { Path } from "./json-paths.js";

// RFC 6902, which OPA extends to sets: a member is its own key.

/** For an array, `-` is the place after its last item. */
function keyIn(parent: Collection, key: Value): Value {
  if (!isArray(parent) || typeof key !== "string") return key;
  if (key === "-") return parent.length;
  return /^(?:0|[1-9]\d*)$/.test(key) ? Number(key) : key;
}

function child(parent: Value, key: Value): Value {
  const found = isCollection(parent) ? lookup(parent, keyIn(parent, key)) : undefined;
  return found === undefined ? fail("a path leads nowhere") : found;
}

function without(parent: Collection, key: Value): Collection {
  child(parent, key);
  if (isArray(parent)) return parent.filter((_, index) => index !== key);
  if (parent instanceof RegoSet) return filterSet(parent, (member) => !equal(member, key));
  return objectOf(entriesOf(parent).filter(([other]) => !equal(other, key)));
}

function inserted(parent: Collection, key: Value, value: Value): Collection {
  if (isObject(parent)) return withEntry(parent, key, value);
  if (parent instanceof RegoSet)
    return equal(key, value)
      ? setOf([...parent.members, value])
      : fail("in a set, a path must end with the member itself");
  const isWithin = typeof key === "number" && Number.isInteger(key) && key >= 0 && key <= parent.length;
  return isWithin ? parent.toSpliced(key, 0, value) : fail("an index lies outside its array");
}

/** A copy in which the collection that holds the path's last key is changed. */
function edit(target: Value, [written, ...rest]: Path, change: (parent: Collection, key: Value) => Value): Value {
  if (written === undefined || !isCollection(target)) return fail("a path leads nowhere");
  const key = keyIn(target, written);
  if (rest.length === 0) return change(target, key);
  const edited = edit(child(target, key), rest, change);
  return inserted(without(target, key), target instanceof RegoSet ? edited : key, edited);
}

function add(target: Value, path: Path, value: Value): Value {
  return path.length === 0 ? value : edit(target, path, (parent, key) => inserted(parent, key, value));
}

function apply(target: Value, operation: Value): Value {
  if (!isObject(operation)) return wrongType("each operation must be an object");
  const attribute = (name: string): Value => {
    const found = lookup(operation, name);
    return found === undefined ? fail(`an operation has no ${name}`) : found;
  };
  const pathIn = (name: string): Path => readPath(attribute(name)) ?? fail(`${name} must be a string or an array`);
  const valueAt = (name: string): Value => pathIn(name).reduce(child, target);
  const path = pathIn("path");
  switch (attribute("op")) {
    case "add":
      return add(target, path, attribute("value"));
    case "remove":
      return edit(target, path, without);
    case "replace":
      return add(path.length === 0 ? target : edit(target, path, without), path, attribute("value"));
    case "move":
      return add(edit(target, pathIn("from"), without), path, valueAt("from"));
    case "copy":
      return add(target, path, valueAt("from"));
    case "test":
      return equal(valueAt("path"), attribute("value")) ? target : fail("a test operation does not hold");
    default:
      return fail("op must be add, remove, replace, move, copy or test");
  }
}

export const JSON_PATCH: Builtins = {
  "json.patch": pure([anything, array], ANY, (target, operations) => operations.reduce(apply, target)),
};
