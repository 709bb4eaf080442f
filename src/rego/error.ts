/** A place in a Rego file. Lines and columns count from 1. */
export interface Site {
  file: string;
  line: number;
  column: number;
}

/** OPA's codes, and `eval_unsupported_builtin_error` for the built-ins that only OPA has. */
export type RegoErrorCode =
  | "rego_parse_error"
  | "rego_compile_error"
  | "rego_type_error"
  | "rego_unsafe_var_error"
  | "rego_recursion_error"
  | "eval_conflict_error"
  | "eval_with_merge_error"
  | "eval_type_error"
  | "eval_builtin_error"
  | "eval_cancel_error"
  | "eval_unsupported_builtin_error";

/** A policy that does not compile, or an evaluation that cannot end in a result. It never quotes the input. */
export class RegoError extends Error {
  override readonly name = "RegoError";
  /** The further faults that the same compilation found. */
  others: readonly RegoError[] = [];

  constructor(
    readonly code: RegoErrorCode,
    /** The message without its place. */
    readonly reason: string,
    readonly site?: Site,
  ) {
    super(site ? `${site.file}:${site.line}:${site.column}: ${reason}` : reason);
  }
}

/** A fault that the same text would not have as Rego v0. */
export class OnlyInV1 extends RegoError {}

export function orRegoError<Result>(work: () => Result): Result | RegoError {
  try {
    return work();
  } catch (error) {
    if (error instanceof RegoError) return error;
    throw error;
  }
}

/** Does the work for every item before it throws, so that one run shows all that is wrong. */
export function mapOrThrowAll<Item, Result>(items: Iterable<Item>, work: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  const errors: RegoError[] = [];
  for (const item of items) {
    try {
      results.push(work(item));
    } catch (error) {
      if (!(error instanceof RegoError)) throw error;
      errors.push(error, ...error.others);
      error.others = [];
    }
  }
  const [first, ...others] = errors;
  if (!first) return results;
  first.others = others;
  throw first;
}

/**
 * Thrown by a built-in that cannot give a result, which makes its call undefined.
 * Policies do that on purpose and often, so it is no `Error`: those record a stack.
 */
export class BuiltinFailure {
  constructor(
    readonly code: "eval_type_error" | "eval_builtin_error" | "eval_unsupported_builtin_error",
    readonly reason: string,
  ) {}
}

/** A reason must not quote an argument, which may be a secret. */
export function fail(reason: string): never {
  throw new BuiltinFailure("eval_builtin_error", reason);
}

export function wrongType(reason: string): never {
  throw new BuiltinFailure("eval_type_error", reason);
}
