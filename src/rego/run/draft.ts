import type { Site } from "../error.js";
import { equal } from "../values/order.js";
import { SetBuilder } from "../values/sets.js";
import { ValueMap } from "../values/value-map.js";
import type { Value } from "../values/value.js";

/**
 * What rules with computed keys have put at one place. A conflict is only noted here, and is raised when that place
 * is read: `p.a` is fine even if `p.b` has two values.
 */
export class Draft {
  value: Value | undefined;
  members: SetBuilder | undefined;
  children: ValueMap<Draft> | undefined;
  hasTwoValues = false;
  /** The value of it and all under it, once that has been asked for. */
  finished: Value | undefined;

  /** `site` is that of the last rule that wrote to it. */
  constructor(public site: Site) {}

  at(keys: readonly Value[], site: Site): Draft {
    const draft = keys.reduce((parent: Draft, key) => {
      parent.children ??= new ValueMap();
      return parent.children.get(key) ?? parent.children.set(key, new Draft(site));
    }, this);
    draft.site = site;
    return draft;
  }

  set(value: Value): this {
    if (this.value === undefined) this.value = value;
    else this.hasTwoValues ||= !equal(this.value, value);
    return this;
  }

  add(member: Value): void {
    (this.members ??= new SetBuilder()).add(member);
  }
}
