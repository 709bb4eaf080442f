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
  async get(url: URL, headers: Record<string, string | string[]> = {}): Promise<Reply> {
    const signal = AbortSignal.timeout(REPLY_SECONDS * 1000);
    try {
      const reply = await request(url, {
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

  #dispatcherFor({ hostname }: URL): Dispatcher {
    const isLocal = LOOPBACK.test(hostname);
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

export function textOf({ body }: Reply): string {
  return Buffer.from(body.buffer, body.byteOffset, body.length).toString();
}
