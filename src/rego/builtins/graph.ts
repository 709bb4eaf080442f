import { tick } from "../meter.js";
import { includes, lookup } from "../values/collections.js";
import { SetBuilder, setOf } from "../values/sets.js";
import { ValueMap } from "../values/value-map.js";
import { ARRAY, SET } from "../values/value.js";
import type { RegoObject, RegoSet, Value } from "../values/value.js";
import { anything, list, object, pure } from "./builtin.js";
import type { Builtins } from "./builtin.js";

/** Undefined for a vertex that the graph does not have as a key. */
function neighboursOf(graph: RegoObject, vertex: Value): readonly Value[] | undefined {
  tick();
  const edges = lookup(graph, vertex);
  return edges === undefined ? undefined : (list.read(edges) ?? []);
}

function reachable(graph: RegoObject, roots: readonly Value[]): RegoSet {
  const reached = new ValueMap<true>();
  const queue = [...roots];
  for (const vertex of queue) {
    const neighbours = reached.get(vertex) ? undefined : neighboursOf(graph, vertex);
    if (!neighbours) continue;
    reached.set(vertex, true);
    for (const neighbour of neighbours) queue.push(neighbour);
  }
  return setOf(reached.entries().map(([vertex]) => vertex));
}

/** A path ends where it would come back to itself. As in OPA, its first edge is taken even then. */
function reachablePaths(graph: RegoObject, roots: readonly Value[]): RegoSet {
  const paths = new SetBuilder();
  const extend = (before: readonly Value[], vertex: Value): void => {
    const isRepeat = before.length > 1 && includes(before, vertex);
    const neighbours = isRepeat ? undefined : neighboursOf(graph, vertex);
    const path = neighbours ? [...before, vertex] : before;
    if (!neighbours?.length && path.length > 0) paths.add(path);
    for (const neighbour of neighbours ?? []) extend(path, neighbour);
  };
  for (const root of roots) extend([], root);
  return paths.finish();
}

export const GRAPH: Builtins = {
  "graph.reachable": pure([object, list], SET, reachable),
  "graph.reachable_paths": pure([object, list], SET, reachablePaths),
  // It has a result for each value within, so it runs as a step of its own. This entry gives it a name and an arity.
  walk: pure([anything], ARRAY, (root) => [[], root]),
};
