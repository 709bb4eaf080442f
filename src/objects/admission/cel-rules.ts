import { CelError, CelStopped, CelSyntaxError } from "../../cel/cel.js";
import type { CelProgram, CelValue } from "../../cel/cel.js";
import { CONDITIONS_COST_LIMIT, CostBudget, EXPRESSION_COST_LIMIT, TOTAL_COST_LIMIT } from "../../cel/cost.js";
import { untypedValue } from "../../cel/data.js";
import { CelTooCostly, CelUnknown } from "../../cel/errors.js";
import type { Trace } from "../../cel/frame.js";
import { askAuthorizer } from "../../cel/library/authorizer.js";
import { LazyMap, pathOf } from "../../cel/values.js";
import type { Binding } from "../../cel/values.js";
import { once } from "../../core/collections.js";
import type { Place } from "../../core/finding.js";
import { HIDDEN } from "../../core/redact.js";
import { stringAt } from "../../core/value.js";
import type { Path, ValueMap } from "../../core/value.js";
import type { ValidatingAdmissionPolicySpec } from "../../k8s/api/admissionregistration-v1.js";
import type { Target, TargetChoices } from "../target.js";
import { isUnknownValue, UNKNOWN_VALUE } from "../unknown-values.js";
import { PolicyExpressions } from "./expressions.js";
import { withoutSecrets } from "./policy.js";
import type { Answer, Failure } from "./policy.js";
import { describeRequest, withMetadata } from "./review.js";
import type { Review } from "./review.js";

// The CEL of a ValidatingAdmissionPolicy, which Gatekeeper's templates and webhooks' conditions share.

interface Compiled {
  program: CelProgram;
  source: string;
  at: Place;
}

export interface CelRules {
  sort: "compiled";
  ignoresErrors: boolean;
  variables: (Compiled & { name: string })[];
  conditions: Compiled[];
  validations: (Compiled & { message?: string | undefined; computedMessage?: Compiled | undefined })[];
  annotations: Compiled[];
}

class NotCompiled extends Error {
  constructor(
    message: string,
    readonly at: Place,
  ) {
    super(message);
  }
}

/** `at` gives the place of a path in `spec`. */
export function compileRules(spec: ValidatingAdmissionPolicySpec, at: (...path: Path) => Place): CelRules | Failure {
  const scope = new PolicyExpressions({ hasParams: spec.paramKind !== undefined });
  function checked(program: CelProgram | CelSyntaxError, source: string, path: Path): Compiled {
    if (program instanceof CelSyntaxError) throw new NotCompiled(program.message, at(...path));
    return { program, source, at: at(...path) };
  }
  const compile = (source: string, ...path: Path): Compiled => checked(scope.compile(source, "any"), source, path);
  const compileTest = (source: string, ...path: Path): Compiled =>
    checked(scope.compile(source, "bool-or-dyn"), source, path);
  const { variables = [], matchConditions = [], validations = [], auditAnnotations = [] } = spec;
  try {
    return {
      sort: "compiled",
      ignoresErrors: spec.failurePolicy === "Ignore",
      variables: variables.map(({ name, expression }, index) => ({
        name,
        ...checked(scope.addVariable(name, expression), expression, ["variables", index, "expression"]),
      })),
      conditions: matchConditions.map((one, index) =>
        compileTest(one.expression, "matchConditions", index, "expression"),
      ),
      validations: validations.map(({ expression, message, messageExpression }, index) => ({
        ...compileTest(expression, "validations", index, "expression"),
        message,
        computedMessage: messageExpression
          ? compile(messageExpression, "validations", index, "messageExpression")
          : undefined,
      })),
      annotations: auditAnnotations.map((one, index) =>
        compile(one.valueExpression, "auditAnnotations", index, "valueExpression"),
      ),
    };
  } catch (error) {
    if (!(error instanceof NotCompiled)) throw error;
    return { sort: "failed", reason: `does not compile: ${error.message}`, at: error.at };
  }
}

function unknown(reason: string): () => never {
  return () => {
    throw new CelUnknown(reason);
  };
}

const isUnknown = (text: string): boolean => isUnknownValue(text, true);
const lazyMap = (fields: Record<string, Binding>): LazyMap => new LazyMap(new Map(Object.entries(fields)));

/** The server writes these before a policy sees the object, so a policy that reads them has no answer here. */
function withServerMetadata(object: ValueMap | null, stored: ValueMap | null): ValueMap | null {
  const creationTimestamp = stringAt(stored, "metadata", "creationTimestamp") || UNKNOWN_VALUE;
  return object && withMetadata(object, { creationTimestamp, managedFields: UNKNOWN_VALUE });
}

function requestValue(review: Review): CelValue {
  const fields = Object.entries(describeRequest(review)).map(([key, value]) => [key, untypedValue(value)]);
  return lazyMap({ ...Object.fromEntries(fields), userInfo: unknown("depends on who applies the object") });
}

function namespaceValue({ namespace, namespaceObject }: Review): CelValue {
  if (namespace === undefined) return null;
  if (namespaceObject) return untypedValue(namespaceObject, { isUnknown });
  const rest = unknown(`reads the Namespace ${namespace}, which is not at hand`);
  return lazyMap({ metadata: lazyMap({ name: namespace, labels: rest, annotations: rest }), spec: rest, status: rest });
}

export interface CelInput {
  review: Review;
  params?: ValueMap | null;
  choices?: TargetChoices & Pick<Target, "kubeVersion">;
}

/** Before this minor release, policies do not pay the prices of Kubernetes' own functions. */
const STRICT_COST_SINCE = 32;

export function policyBudget(limit: number, minor: number): CostBudget {
  return new CostBudget(limit, minor, minor >= STRICT_COST_SINCE);
}

type Result = CelValue | CelError | CelStopped | CelUnknown;

/** One review under one policy. Its variables are worked out when they are first read. */
export class CelEvaluation {
  readonly #trace: Trace = {};
  readonly #bindings: Record<string, Binding>;
  #budget: CostBudget | undefined;

  constructor(
    private readonly rules: CelRules,
    private readonly input: CelInput,
  ) {
    const { review, params = null } = input;
    this.#bindings = {
      object: untypedValue(withServerMetadata(review.object, review.oldObject), { trail: {}, isUnknown }),
      oldObject: untypedValue(withServerMetadata(review.oldObject, review.oldObject), { isUnknown }),
      // A snapshot hides the parameters that may be secret.
      params: untypedValue(params, { isUnknown: (text) => text === HIDDEN || isUnknown(text) }),
      request: once(() => requestValue(review)),
      namespaceObject: once(() => namespaceValue(review)),
      authorizer: askAuthorizer,
    };
  }

  /** The server works the variables out anew for each sort of expression, and pays for them again. */
  #forgetVariables(): void {
    const { variables } = this.rules;
    this.#bindings.variables = once(
      () => new LazyMap(new Map(variables.map(({ name, program }) => [name, this.#variable(program)]))),
    );
  }

  /** Gives `work`'s answers, unless a cost limit changes them or may do so. */
  #withinBudget(limit: number, work: (budget: CostBudget) => Answer[]): Answer[] {
    const minor = this.input.choices?.kubeVersion?.minor ?? Infinity;
    const budget = policyBudget(limit, minor);
    this.#budget = budget;
    this.#forgetVariables();
    const answers = work(budget);
    const { ignoresErrors } = this.rules;
    if (answers.some(({ sort }) => sort === "failed")) return answers;
    if (budget.isExceeded) {
      const message = `together its expressions cost more than the ${limit.toLocaleString("en")} steps that the API server allows`;
      return ignoresErrors ? [] : [{ sort: "denied", message }];
    }
    const isDenied = answers.some(({ sort }) => sort === "denied");
    // Running into a limit is an error, which changes nothing if it has the same outcome.
    if (!budget.isInDoubt || isDenied !== ignoresErrors) return answers;
    return [{ sort: "unknown", reason: "may cost more than the API server allows" }];
  }

  #variable(program: CelProgram): () => CelValue {
    const evaluate = once(() => ({ result: this.#run(program), field: this.#trace.field }));
    return () => {
      const { result, field } = evaluate();
      this.#trace.field = field;
      if (result instanceof Error) throw result;
      return result;
    };
  }

  #run(program: CelProgram): Result {
    try {
      return program.evaluate(this.#bindings, this.input.choices?.policyTimeoutSeconds, this.#trace, this.#budget);
    } catch (error) {
      if (error instanceof CelUnknown) return error;
      throw error;
    }
  }

  #evaluate({ program }: Compiled): Result {
    this.#trace.field = undefined;
    return this.#run(program);
  }

  /** A test of the kind is where most policies start, and is never what is wrong. */
  #decidingField(): Path {
    const path = this.#trace.field ? pathOf(this.#trace.field) : [];
    return path[0] === "kind" || path[0] === "apiVersion" ? [] : path;
  }

  #answerTo(error: Error, { at }: Compiled): Answer[] {
    if (error instanceof CelUnknown) return [{ sort: "unknown", reason: error.message }];
    if (error instanceof CelStopped) return [{ sort: "failed", reason: error.message, at }];
    if (this.rules.ignoresErrors) return [];
    const message = `its expression fails, because ${error.message}`;
    if (error instanceof CelTooCostly) return [{ sort: "denied", message }];
    return [{ sort: "denied", message, path: this.#decidingField(), isError: true }];
  }

  /** False if a condition rules the review out. Otherwise, what stood in the way of the conditions. */
  checkConditions(): false | Answer[] {
    const { conditions, ignoresErrors } = this.rules;
    if (conditions.length === 0) return [];
    let [isRuledOut, isStopped] = [false, false];
    const obstacles = this.#withinBudget(CONDITIONS_COST_LIMIT, (budget) => {
      const found: Answer[] = [];
      // The server evaluates them all before it looks at any result.
      for (const condition of conditions) {
        const result = this.#evaluate(condition);
        isRuledOut ||= result === false || (result instanceof CelError && ignoresErrors);
        if (result instanceof Error) found.push(...this.#answerTo(result, condition));
      }
      isStopped = budget.isExceeded;
      return isRuledOut ? [] : found;
    });
    if (isStopped && ignoresErrors) return false;
    return isRuledOut && obstacles.length === 0 ? false : obstacles;
  }

  answers(): Answer[] {
    const obstacles = this.checkConditions();
    if (obstacles === false) return [];
    const doubt = obstacles.find(({ sort }) => sort === "unknown");
    if (!doubt) return obstacles.length > 0 ? obstacles.slice(0, 1) : this.#validate();
    // Whether the policy applies does not matter for an object that passes it.
    return obstacles.some((one) => one.sort !== "unknown") || this.#validate().length > 0 ? [doubt] : [];
  }

  #validate(): Answer[] {
    const answers = this.#withinBudget(TOTAL_COST_LIMIT, (budget) => this.#runValidations(budget));
    if (this.rules.annotations.length === 0 || answers.some(({ sort }) => sort === "failed")) return answers;
    return [...answers, ...this.#withinBudget(TOTAL_COST_LIMIT, () => this.#runAnnotations())];
  }

  #runValidations(budget: CostBudget): Answer[] {
    const answers: Answer[] = [];
    for (const validation of this.rules.validations) {
      const result = this.#evaluate(validation);
      if (result instanceof Error) answers.push(...this.#answerTo(result, validation));
      else if (result !== true)
        answers.push({ sort: "denied", path: this.#decidingField(), message: this.#messageOf(validation) });
      if (result instanceof CelStopped || budget.isExceeded) return answers;
    }
    this.#payForMessages(budget);
    return answers;
  }

  /** The server works out every message, needed or not. That only matters if it can use up the budget. */
  #payForMessages({ spent, limit }: CostBudget): void {
    const { validations, variables } = this.rules;
    const messages = validations.flatMap(({ computedMessage }) => computedMessage ?? []);
    if (spent.most + (messages.length + variables.length) * EXPRESSION_COST_LIMIT <= limit) return;
    this.#forgetVariables();
    for (const { program } of messages) this.#run(program);
  }

  #runAnnotations(): Answer[] {
    const answers: Answer[] = [];
    for (const annotation of this.rules.annotations) {
      const result = this.#evaluate(annotation);
      // An audit annotation counts only when it fails, and then it denies whatever the binding's actions are.
      if (result instanceof CelError)
        answers.push(
          ...this.#answerTo(result, annotation).map((answer) => ({ ...answer, severity: "error" as const })),
        );
    }
    return answers;
  }

  #messageOf({ source, message, computedMessage }: CelRules["validations"][number]): string {
    const { review, params = null, choices } = this.input;
    const budget = this.#budget;
    this.#budget = undefined;
    const computed = computedMessage && this.#run(computedMessage.program);
    this.#budget = budget;
    if (!computedMessage || typeof computed !== "string" || !/^[^\n]+$/.test(computed.trim()))
      return message?.trim() || `this is not true: ${source.trim().replaceAll(/\s+/g, " ")}`;
    const options = { literals: [computedMessage.source], showValues: choices?.showValues };
    return withoutSecrets(computed.trim(), [review.object, params], options);
  }
}
