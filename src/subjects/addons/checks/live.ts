import { MissingFact } from "../../../core/check.js";
import type { Omission } from "../../../core/check.js";
import type { Value } from "../../../core/value.js";
import type { Live } from "../plan.js";

/** Runs `judge` on each item whose live object exists, and says once for each reason that some could not be seen. */
export function* withLive<Item extends { live: Live }, Found>(
  items: Iterable<Item>,
  judge: (item: Item, live: Value) => Iterable<Found>,
): Generator<Found | Omission> {
  const reasons = new Set<string>();
  for (const item of items) {
    if (item.live instanceof MissingFact) reasons.add(item.live.reason);
    else if (item.live !== null) yield* judge(item, item.live);
  }
  for (const reason of reasons) yield { cause: "failed", reason };
}
