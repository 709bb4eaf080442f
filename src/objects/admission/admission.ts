import { isFirstTime, once, remember } from "../../core/collections.js";
import type { KubeObject } from "../../k8s/object.js";
import { annotationOf, groupKindOf, isBuiltIn } from "../../k8s/resource.js";
import type { Decoded, Request, StageRecorder } from "../request.js";
import type { Target } from "../target.js";
import { AnswerRecorder } from "./answers.js";
import { classMissing, limitExceeded, namespaceMissing, notRun, podSecurity } from "./checks.js";
import { CONSTRAINT_GROUP, TEMPLATE_KIND } from "./gatekeeper/definitions.js";
import { keepsImages, podSecurityProblems, standardsOf } from "./pod-security/pod-security.js";
import type { AdmissionPolicy, Failure } from "./policy.js";
import { missingClasses, missingNamespace } from "./references.js";
import { remoteRules } from "./remote.js";
import type { RemoteRule } from "./remote.js";
import { ResourceLimits } from "./resource-limits.js";
import type { Review } from "./review.js";
import { reviewOf, reviewOfPods, reviewsOfClaims } from "./reviews.js";
import type { PlacedReview } from "./reviews.js";
import { askWithAccount } from "./service-account.js";
import { Surroundings } from "./surroundings.js";
import type { InstallContext } from "./surroundings.js";
import { validatingPolicies } from "./validating-policies.js";
import { podsOf } from "./workloads.js";
import type { Pods } from "./workloads.js";

export { ADMISSION_CHECKS } from "./checks.js";

/** The server's last stage, for one install. `target.held` has the install's own Namespaces and policies first. */
export async function startAdmission(target: Target, install: InstallContext, out: StageRecorder): Promise<Admission> {
  const around = new Surroundings(target, install);
  // The Rego engine is loaded only for a template or a constraint.
  const hasGatekeeper = around.ofKind(TEMPLATE_KIND).length > 0 || target.held.ofGroup(CONSTRAINT_GROUP).length > 0;
  const gatekeeper = hasGatekeeper ? await import("./gatekeeper/constraints.js") : undefined;
  const policies = [...validatingPolicies(around), ...(gatekeeper?.constraintPolicies(around) ?? [])];
  return new Admission(around, policies, gatekeeper?.failureOfTemplate, out);
}

/** An object that has got as far as admission. Its reviews are made only if something is there to be asked. */
interface Arrival {
  object: KubeObject;
  decoded: Decoded;
  pods: Pods | undefined;
  review: () => Review;
  /** For a workload. */
  podReview: (() => Review) | undefined;
}

export class Admission {
  /** One that has failed is not asked again, or its time limit would be spent on every object. */
  readonly #policies: Set<AdmissionPolicy>;
  readonly #answers: AnswerRecorder;
  readonly #limits: ResourceLimits;
  readonly #remote: readonly RemoteRule[];
  /** Each is named once, at the first object that it covers. */
  readonly #unnamedRemote: Set<RemoteRule>;
  readonly #isNewNamespace = isFirstTime();
  readonly #standardsIn = remember((namespace: string) =>
    standardsOf(namespace, this.around.namespaceObject(namespace), this.around.target),
  );

  constructor(
    private readonly around: Surroundings,
    policies: readonly AdmissionPolicy[],
    private readonly failureOfTemplate: ((template: KubeObject) => Failure | undefined) | undefined,
    private readonly out: StageRecorder,
  ) {
    this.#policies = new Set(policies);
    this.#answers = new AnswerRecorder(out);
    this.#limits = new ResourceLimits(around);
    this.#remote = remoteRules(around);
    this.#unnamedRemote = new Set(this.#remote);
    out.markRun(...policies.map(({ check }) => check));
  }

  /** `decoded` is undefined for an object that an earlier stage refused. */
  admit(request: Request, decoded: Decoded | undefined): void {
    const { around } = this;
    const { object } = request;
    if (around.target.cluster) this.#checkReferences(request, decoded);
    const failure = object.ref.kind === "ConstraintTemplate" && this.#failureOf(object);
    if (failure) this.#answers.failed(`the template ${object.ref.name}`, failure);

    if (!decoded) return;
    const namespace = decoded.type.isNamespaced ? request.namespace : undefined;
    const pods = isBuiltIn(object.ref) ? podsOf(object.ref, decoded.value) : undefined;
    const arrival: Arrival = {
      object,
      decoded,
      pods,
      review: once(() => reviewOf(decoded, namespace, around, object.value)),
      podReview:
        pods?.owner && namespace ? once(() => reviewOfPods(decoded.value, pods, namespace, around)) : undefined,
    };
    this.#checkPodSecurity(arrival, namespace);
    if (namespace !== undefined && this.#limits.covers(namespace)) this.#checkLimits(arrival);
    for (const policy of this.#policies) this.#ask(policy, arrival);
    for (const rule of this.#unnamedRemote) this.#nameIfItCovers(rule, arrival);
  }

  #failureOf(object: KubeObject): Failure | undefined {
    return groupKindOf(object.ref) === TEMPLATE_KIND ? this.failureOfTemplate?.(object) : undefined;
  }

  #checkReferences({ object, namespace }: Request, decoded: Decoded | undefined): void {
    const { around, out } = this;
    out.markRun(namespaceMissing, classMissing);
    if (namespace !== undefined && around.isNamespaced(object.ref) && this.#isNewNamespace(namespace)) {
      const problem = missingNamespace(object, namespace, around);
      if (problem) out.report(namespaceMissing, problem);
    }
    // A Pod that exists has its classes behind it.
    if (!decoded || (decoded.stored && object.ref.kind === "Pod") || !isBuiltIn(object.ref)) return;
    for (const problem of missingClasses(object, decoded.value, around)) out.report(classMissing, problem);
  }

  #checkPodSecurity(arrival: Arrival, namespace: string | undefined): void {
    const { object, decoded, pods } = arrival;
    const { value, stored } = decoded;

    if (!pods || namespace === undefined) return;
    const standards = this.#standardsIn(namespace);
    if (standards.length === 0 || (object.ref.kind === "Pod" && stored && keepsImages(value, stored))) return;
    this.out.markRun(podSecurity);
    const findMutator = once(() => this.#mutatorOf((arrival.podReview ?? arrival.review)()));
    for (const problem of podSecurityProblems(object, pods, standards, findMutator))
      this.out.report(podSecurity, problem);
  }

  #checkLimits({ object, decoded, pods, review, podReview }: Arrival): void {
    this.out.markRun(limitExceeded);
    const own = review();
    this.#checkLimitsOf(object, { review: own, path: [] }, "");
    if (!pods) return;
    if (podReview) this.#checkLimitsOf(object, { review: podReview(), path: pods.path }, ", so its Pods are refused");
    // What is stored has its claims already, and a PodTemplate makes none.
    if (decoded.stored || own.type.kind === "PodTemplate") return;
    for (const claim of reviewsOfClaims(decoded.value, pods, own.namespace, this.around))
      this.#checkLimitsOf(object, claim, ", so the claim is refused and no Pod starts");
  }

  #checkLimitsOf(object: KubeObject, { review, path: start }: PlacedReview, result: string): void {
    for (const omission of this.#limits.unchecked(review, object)) this.out.skip(notRun, omission);
    for (const { path, message, remedy } of this.#limits.breaches(review)) {
      const mutator =
        review.type.kind === "Pod" ? this.#remote.find((rule) => rule.mayMutate(review))?.title : undefined;
      this.out.report(limitExceeded, {
        message: `${object.title}: ${message}${result}${mutator ? `, unless ${mutator} changes that first` : ""}`,
        remedy,
        at: object.atKey(...start, ...path),
        ...(mutator && { severity: "warning" }),
      });
    }
  }

  #mutatorOf(review: Review): string | undefined {
    const isOpenShift =
      annotationOf(review.namespaceObject, "openshift.io/sa.scc.uid-range") !== "" ||
      this.around.target.cluster?.served.some(({ kind }) => kind === "SecurityContextConstraints");
    return isOpenShift ? "OpenShift" : this.#remote.find((rule) => rule.mayMutate(review))?.title;
  }

  /** Many policies cover both workloads and Pods, and their second answer would only repeat the first. */
  #ask(policy: AdmissionPolicy, { object, pods, review, podReview }: Arrival): void {
    const lacksDefaults = !isBuiltIn(object.ref) && this.around.target.definitionsOf(object.ref).length === 0;
    const answers = askWithAccount(policy, review());
    const forPods =
      podReview && answers.every(({ sort }) => sort === "unknown") ? askWithAccount(policy, podReview()) : [];
    this.#answers.record(policy, answers, { object, lacksDefaults });
    this.#answers.record(policy, forPods, { object, podsAt: pods?.path });
    if ([...answers, ...forPods].some(({ sort }) => sort === "failed")) this.#policies.delete(policy);
  }

  #nameIfItCovers(rule: RemoteRule, { object, review, podReview }: Arrival): void {
    const coversObject = rule.mayCover(review());
    if (!coversObject && !(podReview && rule.mayCover(podReview()))) return;
    this.#unnamedRemote.delete(rule);
    const covered = coversObject ? object.title : `the Pods of ${object.title}`;
    this.#answers.notRun(`${rule.title} covers ${covered}, and was not run`, object);
  }
}
