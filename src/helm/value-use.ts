import { isMap, valueAt } from "../core/value.js";
import type { Value, ValueMap } from "../core/value.js";
import { template } from "./render.js";
import type { RenderTarget } from "./render.js";
import { leavesOf, withLeaf } from "./values.js";

// Whether a chart reads a value cannot be told from values.yaml, where many keys are only comments. So each is changed
// in turn, to see whether the render changes with it.

export interface ValueUse {
  /** Those that the installed chart reads and the new one does not. */
  ignored: string[][];
  /** Those that the new chart does not read, and the installed one neither, as far as it could be had. */
  unused: string[][];
  untested: string[][];
}

export const MOST_TESTED = 100;

export async function findValueUse(
  target: RenderTarget,
  chart: string,
  values: ValueMap,
  installedChart: () => Promise<string | undefined>,
): Promise<ValueUse> {
  const leaves = leavesOf(values);
  const tested = (await target.helm.abilities()).canSkipSchema ? leaves.slice(0, MOST_TESTED) : [];
  const unread = await unreadBy(target, chart, values, tested);
  if (!unread) return { ignored: [], unused: [], untested: leaves };
  const installed = unread.length > 0 ? await installedChart() : undefined;
  const unused = (installed !== undefined && (await unreadBy(target, installed, values, unread))) || unread;
  return { ignored: unread.filter((leaf) => !unused.includes(leaf)), unused, untested: leaves.slice(tested.length) };
}

/** Undefined if the chart does not render the same way twice, even apart from single lines. */
async function unreadBy(
  target: RenderTarget,
  chart: string,
  values: ValueMap,
  leaves: readonly string[][],
): Promise<string[][] | undefined> {
  if (leaves.length === 0) return [];
  // Without the cluster it is several times as fast, but a chart may insist on a `lookup`.
  for (const isLive of [false, true]) {
    const linesOf = async (given: ValueMap): Promise<string[] | undefined> => {
      const result = await template(target, chart, given, { isLive, skipsSchema: true });
      return result.refusal === undefined ? result.stdout.split("\n") : undefined;
    };
    const [first, second] = await Promise.all([linesOf(values), linesOf(values)]);
    if (!first || !second) continue;
    if (first.length !== second.length) return undefined;
    const areUnread = await Promise.all(
      leaves.map(async (path) => {
        const lines = await linesOf(withLeaf(values, path, changed(valueAt(values, ...path) ?? null)));
        // A line that differs between two like renders holds something random, such as a certificate.
        return (
          lines?.length === first.length &&
          lines.every((line, index) => line === first[index] || first[index] !== second[index])
        );
      }),
    );
    return leaves.filter((_, index) => areUnread[index]);
  }
  return undefined;
}

function changed(value: Value): Value {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number" || typeof value === "bigint") return Number(value) + 1;
  if (Array.isArray(value)) return [...value, value.length > 0 ? changed(value.at(-1) ?? null) : "x"];
  return isMap(value) ? { ...value, x: "x" } : `${value ?? ""}x`;
}
