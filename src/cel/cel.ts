import { reserve } from "../core/memory.js";
import { Checker } from "./checker.js";
import type { Declarations } from "./checker.js";
import type { CostBudget } from "./cost.js";
import { CelError, CelStopped, CelSyntaxError } from "./errors.js";
import { evaluatorOf } from "./evaluator.js";
import type { Evaluator, Frame, Trace } from "./frame.js";
import { withinLimits } from "./limits.js";
import { parse } from "./parser.js";
import { formatType } from "./types.js";
import type { CelType } from "./types.js";
import type { CelValue } from "./values.js";

// The Common Expression Language, with the functions that the Kubernetes API server adds to it.

export { CelError, CelStopped, CelSyntaxError };
export type { CelType, CelValue };

export interface CelOptions extends Declarations {
  /** The type that the expression must have. As on the server, `dyn` is not good enough. */
  returns?: "bool" | "string";
}

export class CelProgram {
  constructor(
    readonly type: CelType,
    private readonly used: ReadonlySet<string>,
    private readonly evaluator: Evaluator,
  ) {}

  reads(variable: string): boolean {
    return this.used.has(variable);
  }

  /**
   * `CelError` is the expression's own result, and `CelStopped` means that there is none.
   * A `CelUnknown` from a binding is thrown on, unless the result does not depend on it.
   */
  evaluate(
    bindings: Frame["bindings"],
    timeoutSeconds?: number,
    trace: Trace = {},
    budget?: CostBudget,
  ): CelValue | CelError | CelStopped {
    try {
      return withinLimits({ timeoutSeconds, budget }, () => this.evaluator({ bindings, locals: [], trace }));
    } catch (error) {
      if (error instanceof CelError || error instanceof CelStopped) return error;
      throw error;
    }
  }
}

const [BYTES_PER_PROGRAM, BYTES_PER_CHARACTER] = [2000, 200];

export function compileCel(source: string, options: CelOptions): CelProgram | CelSyntaxError {
  reserve(BYTES_PER_PROGRAM + BYTES_PER_CHARACTER * source.length);
  try {
    const expression = parse(source);
    const checker = new Checker(source, options);
    const type = checker.typeOf(expression);
    if (options.returns && type.kind !== options.returns)
      return new CelSyntaxError(`it must give a ${options.returns}, but its type is ${formatType(type)}`);
    return new CelProgram(type, checker.used, evaluatorOf(expression));
  } catch (error) {
    if (error instanceof RangeError) return new CelSyntaxError("it is nested too deeply");
    if (error instanceof CelSyntaxError) return error;
    throw error;
  }
}
