import { LookupError } from "../core/errors.js";
import { stringify } from "../core/json.js";
import { namesIn, safeText } from "../core/safe-text.js";
import { stringAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { textOf } from "../host/http.js";
import { tryParseJson } from "../input/json.js";
import { ApiClient } from "./client.js";
import type { Credentials } from "./credentials.js";

export interface WriteAnswer {
  status: number;
  value: Value;
  /** Why the server refused. It may quote the object. */
  refusal?: string;
}

export interface Write {
  method: "POST" | "PUT" | "PATCH" | "DELETE";
  /** Otherwise a PATCH is a server-side apply. */
  isMergePatch?: boolean;
  path: string;
  body?: Value;
  query?: Record<string, string>;
}

/** The only way in which holdshort itself changes a cluster. */
export class ApiWriter extends ApiClient {
  constructor(
    signIn: () => Promise<Credentials>,
    /** Whether an error may repeat all that the server says. */
    private readonly showValues = false,
  ) {
    super(signIn);
  }

  /** A refusal is an answer. Throws a `LookupError` only if none came. */
  async write({ method, isMergePatch, path, body, query }: Write): Promise<WriteAnswer> {
    const patchType = isMergePatch ? "application/merge-patch+json" : "application/apply-patch+yaml";
    const headers = { "content-type": method === "PATCH" ? patchType : "application/json" };
    // The server reads an apply as YAML, which takes these characters only when they are escaped.
    const text =
      body === undefined
        ? undefined
        : stringify(body, "").replaceAll(/[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g, escape);
    const reply = await this.send({ path, query, right: "write" }, { method, headers, body: text });
    const value = tryParseJson(textOf(reply)) ?? null;
    const { status } = reply;
    if (status === 401) throw new LookupError("the API server does not accept the kubeconfig's credentials");
    return {
      status,
      value,
      ...(status >= 300 && { refusal: stringAt(value, "message") || `the API server answered ${status}` }),
    };
  }

  /** Throws a `LookupError` for a refusal too, unless its status is among the `harmless`. */
  async demand(write: Write, ...harmless: number[]): Promise<WriteAnswer> {
    const answer = await this.write(write);
    if (answer.refusal === undefined || harmless.includes(answer.status)) return answer;
    const literals = [write.path, ...namesIn(write.body)];
    throw new LookupError(safeText(answer.refusal, { literals, showValues: this.showValues }));
  }
}

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
