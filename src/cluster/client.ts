import pLimit from "p-limit";
import { LookupError } from "../core/errors.js";
import { listAt, stringAt, valueAt } from "../core/value.js";
import type { Value } from "../core/value.js";
import { ConnectionCut, HttpWriter, textOf } from "../host/http.js";
import type { Reply, Request } from "../host/http.js";
import { followRedirects, pauseAfter } from "../host/retry.js";
import { tryParseJson } from "../input/json.js";
import type { Credentials } from "./credentials.js";

export interface Read {
  path: string;
  /** The right that it takes, such as "list secrets in the namespace web". */
  right: string;
  query?: Record<string, string>;
  accept?: string;
  /** For a list of large objects. By default 500. */
  pageSize?: number;
}

export const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

const GET: Request = { method: "GET", headers: {} };
const AT_ONCE = 8;
const PAGE_SIZE = 500;
const MOST_RETRIES = 8;
const MOST_RESTARTS = 3;

/** The server has answered a read with 403. */
export class RightMissing extends LookupError {}

interface Session {
  credentials: Credentials;
  http: HttpWriter;
}

/** Reads from one API server, and offers no way to write. Each method throws a `LookupError`. */
export class ApiClient {
  readonly #limit = pLimit(AT_ONCE);
  readonly #opened: HttpWriter[] = [];
  #session: Promise<Session> | undefined;

  constructor(private readonly signIn: () => Promise<Credentials>) {}

  /** Undefined if there is no such thing. */
  async get(read: Read): Promise<Value | undefined> {
    const reply = await this.send(read);
    return reply.status === 404 ? undefined : parse(reply, read);
  }

  async text(read: Read): Promise<string> {
    return textOf(succeeded(await this.send({ ...read, accept: "text/plain" }), read));
  }

  /** Each item goes through `keep` as its page arrives, so that only what is wanted stays in memory. */
  async list<Kept>(read: Read, keep: (item: Value) => Kept | undefined): Promise<Kept[]> {
    let kept: Kept[] = [];
    let token = "";
    for (let restarts = 0; ;) {
      const reply = await this.send({
        ...read,
        query: { ...read.query, limit: String(read.pageSize ?? PAGE_SIZE), ...(token && { continue: token }) },
      });
      // The state that the first page showed has been compacted away.
      if (reply.status === 410 && restarts++ < MOST_RESTARTS) {
        [kept, token] = [[], ""];
        continue;
      }
      const page = parse(reply, read);
      if (valueAt(page, "items") === undefined) throw new LookupError(`the reply to "${read.right}" is no list`);
      for (const item of listAt(page, "items")) {
        const wanted = keep(item);
        if (wanted !== undefined) kept.push(wanted);
      }
      token = stringAt(page, "metadata", "continue");
      if (token === "") return kept;
    }
  }

  protected send(read: Read, request: Request = GET): Promise<Reply> {
    return this.#limit(async () => {
      for (let retries = 0; ; retries++) {
        const session = (this.#session ??= this.#open());
        const reply = await exchange(await session, read, request).catch((error: unknown) => {
          // A write may have taken effect.
          if (error instanceof ConnectionCut && request.method === "GET" && retries < MOST_RESTARTS) return undefined;
          throw error;
        });
        if (reply?.status === 401 && retries === 0 && this.#opened.length <= MOST_RESTARTS) {
          // A token may have run out since it was issued.
          if (this.#session === session) this.#session = undefined;
        } else if (!reply || (asksForRetry(reply) && retries < MOST_RETRIES)) await pauseAfter(reply, retries);
        else return reply;
      }
    });
  }

  async #open(): Promise<Session> {
    const credentials = await this.signIn();
    const http = new HttpWriter(credentials.connection);
    this.#opened.push(http);
    return { credentials, http };
  }

  /** A later read connects again. */
  async close(): Promise<void> {
    this.#session = undefined;
    await Promise.all(this.#opened.splice(0).map((http) => http.close()));
  }
}

async function exchange(
  { credentials, http }: Session,
  read: Read,
  { method, headers, body }: Request,
): Promise<Reply> {
  const { path, query, accept = "application/json" } = read;
  const start = new URL(credentials.server);
  start.pathname = start.pathname.replace(/\/$/, "") + path;
  start.search = new URLSearchParams(query).toString();
  const send = (url: URL, isHome: boolean): Promise<Reply> =>
    http.send(url, {
      method,
      body,
      headers: { ...(isHome && credentials.headers), ...headers, accept, "accept-encoding": "gzip" },
    });
  // The others would turn a write into a read.
  return (await followRedirects(start, send, method === "GET" ? undefined : [307, 308])).reply;
}

function asksForRetry(reply: Reply): boolean {
  return reply.status === 429 || (reply.status >= 500 && reply.header("retry-after") !== undefined);
}

/** The server's own words are left out, since they may quote an object. */
function succeeded(reply: Reply, { right }: Read): Reply {
  if (reply.status === 200) return reply;
  if (reply.status === 401) throw new LookupError("the API server does not accept the kubeconfig's credentials");
  if (reply.status === 403) throw new RightMissing(`the right to ${right} is missing`);
  const isConversion = textOf(reply).includes("conversion webhook");
  throw new LookupError(
    `the API server could not ${right}: ${isConversion ? "the conversion webhook fails" : `it answered ${reply.status}`}`,
  );
}

function parse(reply: Reply, read: Read): Value {
  const value = tryParseJson(textOf(succeeded(reply, read)));
  if (value === undefined) throw new LookupError(`the reply to "${read.right}" is not JSON`);
  return value;
}
