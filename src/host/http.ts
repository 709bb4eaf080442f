import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Agent, EnvHttpProxyAgent, ProxyAgent, request } from "undici";
import type { Dispatcher } from "undici";
import { errorCode, errorMessage, LookupError } from "../core/errors.js";

export interface Connection {
  tls?: { ca?: string; cert?: string; key?: string; servername?: string; rejectUnauthorized?: boolean };
  /** Instead of the proxy variables. */
  proxy?: string;
}

export type Headers = Record<string, string | string[]>;

export interface Request {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers: Headers;
  body?: string;
}

export interface Reply {
  status: number;
  header: (name: string) => string | undefined;
  body: Uint8Array;
}

const CONNECT_SECONDS = 10;
const REPLY_SECONDS = 120;
const LARGEST_REPLY_MIB = 256;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const CAUSES = new Map([
  ["ECONNREFUSED", "the connection was refused"],
  ["ENOTFOUND", "its name does not resolve"],
  ["UND_ERR_CONNECT_TIMEOUT", `it did not accept a connection within ${CONNECT_SECONDS} s`],
  ["UND_ERR_SOCKET", "the connection was cut"],
  ["UND_ERR_RES_EXCEEDED_MAX_SIZE", `its reply is larger than the limit of ${LARGEST_REPLY_MIB} MiB`],
]);

/** It can only GET, so nothing that uses it can write. */
export class HttpReader {
  readonly #dispatchers = new Map<boolean, Dispatcher>();

  constructor(private readonly connection: Connection = {}) {}

  /** Follows no redirect. Throws a `LookupError` that names the origin alone, since a path or query may hold a token. */
  get(url: URL, headers: Headers = {}): Promise<Reply> {
    return this.exchange(url, { method: "GET", headers });
  }

  protected async exchange(url: URL, { method, headers, body }: Request): Promise<Reply> {
    const signal = AbortSignal.timeout(REPLY_SECONDS * 1000);
    try {
      const reply = await request(url, {
        method,
        body,
        headers: { "user-agent": "holdshort", ...headers },
        dispatcher: this.#dispatcherFor(url),
        signal,
      });
      const header = (name: string): string | undefined => [reply.headers[name]].flat()[0];
      const raw = Buffer.from(await reply.body.arrayBuffer());
      const isPacked = headers["accept-encoding"] === "gzip" && header("content-encoding") === "gzip";
      return {
        status: reply.statusCode,
        header,
        body: isPacked ? await promisify(gunzip)(raw, { maxOutputLength: LARGEST_REPLY_MIB * 2 ** 20 }) : raw,
      };
    } catch (error) {
      const cause = signal.aborted
        ? `it did not answer within ${REPLY_SECONDS} s`
        : (CAUSES.get(errorCode(error) ?? "") ?? errorMessage(error));
      throw new LookupError(`${url.origin} cannot be reached: ${cause}`);
    }
  }

  #dispatcherFor(url: URL): Dispatcher {
    const isLocal = isLoopbackUrl(url);
    const dispatcher = this.#dispatchers.get(isLocal) ?? this.#connect(isLocal);
    this.#dispatchers.set(isLocal, dispatcher);
    return dispatcher;
  }

  /** As in Go, the proxy variables do not apply to this machine itself. */
  #connect(isLocal: boolean): Dispatcher {
    const { tls = {}, proxy } = this.connection;
    const connect = { ...tls, timeout: CONNECT_SECONDS * 1000 };
    const options = { connect, maxResponseSize: LARGEST_REPLY_MIB * 2 ** 20 };
    if (proxy) return new ProxyAgent({ ...options, uri: proxy, requestTls: connect });
    return isLocal ? new Agent(options) : new EnvHttpProxyAgent({ ...options, requestTls: connect });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }
}

export class HttpWriter extends HttpReader {
  send(url: URL, message: Request): Promise<Reply> {
    return this.exchange(url, message);
  }
}

export function isLoopbackUrl({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

export function textOf({ body }: Reply): string {
  return Buffer.from(body.buffer, body.byteOffset, body.length).toString();
}
