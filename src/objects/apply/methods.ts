import { groupBy, unique } from "../../core/collections.js";
import { listOf } from "../../core/words.js";
import type { ApplyMethod } from "../choices.js";
import type { Fault } from "../fault.js";
import type { Request } from "../request.js";
import { faultsOfMethod, hasFieldOfMethods } from "./method-faults.js";

/** The server's answer to one way of applying. */
export interface Attempt {
  faults: Fault[];
  /** False, in the answer to server-side apply, promises that the object is small and the other answers the same. */
  dependsOnMethod?: boolean;
}

const FOR_NEW: readonly ApplyMethod[] = ["server-side", "client-side", "create"];
const FOR_STORED: readonly ApplyMethod[] = ["server-side", "client-side"];
const NAMES = { create: "create", "client-side": "client-side apply", "server-side": "server-side apply" };

export function isRefused({ faults }: Attempt): boolean {
  return faults.some(({ isWarning }) => !isWarning);
}

/**
 * The answer to the request's method, with the faults of that method itself.
 * If the method is unknown, a fault that some method lets through is a warning, and names those that refuse it.
 */
export function underMethod<Answer extends Attempt>(
  request: Request,
  attempt: (method: ApplyMethod) => Answer,
): Answer {
  const { method: given, stored } = request;
  const methods = given === "unknown" ? (stored ? FOR_STORED : FOR_NEW) : [given];
  const first = attempt(methods[0] ?? "create");
  const isPlain = first.dependsOnMethod === false;
  if (isPlain && !stored && !hasFieldOfMethods(request.object)) return first;
  const answers = methods.map((method, index) => {
    const answer = index === 0 || (isPlain && !stored) ? first : attempt(method);
    const own = faultsOfMethod(request, method, isPlain);
    return own.length === 0 ? answer : { ...answer, faults: [...answer.faults, ...own] };
  });
  if (answers.every((answer) => answer === answers[0])) return answers[0] ?? first;

  const taken = answers.find((answer) => !isRefused(answer));
  const found = methods.flatMap((method, index) => (answers[index]?.faults ?? []).map((fault) => ({ method, fault })));
  const groups = [...groupBy(found, ({ fault }) => JSON.stringify([fault.check.id, fault.path])).values()].map(
    (group) => {
      const refusals = group.filter(({ fault }) => !fault.isWarning);
      return { fault: (refusals[0] ?? group[0]).fault, refusing: unique(refusals.map(({ method }) => NAMES[method])) };
    },
  );
  // Where each method refuses the object, if for a reason of its own, those reasons are errors.
  const isMild = taken !== undefined || groups.some(({ refusing }) => refusing.length === methods.length);
  const faults = groups.map(({ fault, refusing }): Fault => {
    if (refusing.length === 0 || refusing.length === methods.length) return fault;
    return { ...fault, problem: `${fault.problem} (refused by ${listOf(refusing)})`, isWarning: isMild };
  });
  return { ...(taken ?? first), faults };
}
