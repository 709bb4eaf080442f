import { LookupError } from "../../core/errors.js";
import { stringAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { HttpWriter, textOf } from "../../host/http.js";
import type { Reply } from "../../host/http.js";
import { followRedirects } from "../../host/retry.js";
import { readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { tryParseJson } from "../../input/json.js";

/** Under the keys that a kubeconfig has for them. Each is there only if the issuer gave it. */
export type Tokens = Partial<Record<"id-token" | "refresh-token", string>>;

export const ISSUER_SECONDS = 20;

/** OAuth's own codes. All else that an issuer says may quote the token. */
const ERROR_CODE = /^(?:invalid_(?:request|client|grant|scope)|unauthorized_client|unsupported_grant_type)$/;

/** The OpenID Connect issuer that an `auth-provider`'s `config` names. Each method throws a `LookupError`. */
export class Issuer {
  readonly #http: HttpWriter;
  readonly #url: URL;

  constructor(private readonly config: Value) {
    const address = stringAt(config, "idp-issuer-url").replace(/\/$/, "");
    if (!URL.canParse(address) || stringAt(config, "client-id") === "")
      throw new LookupError("the kubeconfig's oidc provider needs an idp-issuer-url and a client-id");
    this.#url = new URL(`${address}/.well-known/openid-configuration`);
    this.#http = new HttpWriter({ tls: { ca: authorityOf(config) }, timeoutSeconds: ISSUER_SECONDS });
  }

  async tokenEndpoint(): Promise<URL> {
    const { reply } = await followRedirects(this.#url, (url) => this.#http.get(url));
    const address = reply.status === 200 ? stringAt(tryParseJson(textOf(reply)), "token_endpoint") : "";
    if (!URL.canParse(address))
      throw new LookupError(`the issuer ${this.#url.origin} names no token endpoint; it answered ${reply.status}`);
    return new URL(address);
  }

  /** The refresh token may be worthless afterwards, so the result must be saved. */
  async refresh(endpoint: URL): Promise<Tokens> {
    const [id, secret] = [stringAt(this.config, "client-id"), stringAt(this.config, "client-secret")];
    const post = (fields: Record<string, string>, headers = {}): Promise<Reply> => {
      const grant = { grant_type: "refresh_token", refresh_token: stringAt(this.config, "refresh-token") };
      return this.#http.send(endpoint, {
        method: "POST",
        headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
        body: new URLSearchParams({ ...grant, ...fields }).toString(),
      });
    };
    // Issuers differ in where they want the client's login. kubectl tries both places, in this order.
    const login = Buffer.from(`${formEncoded(id)}:${formEncoded(secret)}`).toString("base64");
    const first = await post({}, { authorization: `Basic ${login}` });
    const reply = isGranted(first) ? first : await post({ client_id: id, ...(secret && { client_secret: secret }) });

    const answer = answerOf(reply);
    if (!isGranted(reply)) {
      const cause = ERROR_CODE.exec(stringAt(answer, "error"))?.[0] ?? `status ${reply.status}`;
      throw new LookupError(`the issuer ${this.#url.origin} refused the refresh token (${cause}); log in again`);
    }
    const [idToken, refreshToken] = [stringAt(answer, "id_token"), stringAt(answer, "refresh_token")];
    return { ...(idToken && { "id-token": idToken }), ...(refreshToken && { "refresh-token": refreshToken }) };
  }

  close(): Promise<void> {
    return this.#http.close();
  }
}

/** Unlike the other paths of a kubeconfig, kubectl takes this one from the working folder. */
function authorityOf(config: Value): string | undefined {
  const inline = Buffer.from(stringAt(config, "idp-certificate-authority-data"), "base64").toString();
  const file = stringAt(config, "idp-certificate-authority");
  if (inline || !file) return inline || undefined;
  const bytes = attempt(() => readFile(file));
  if (bytes instanceof InputError)
    throw new LookupError(`the kubeconfig's idp-certificate-authority ${file} cannot be read: ${bytes.message}`);
  return Buffer.from(bytes).toString();
}

function formEncoded(text: string): string {
  return new URLSearchParams({ "": text }).toString().slice(1);
}

function answerOf(reply: Reply): Value {
  const text = textOf(reply);
  return tryParseJson(text) ?? Object.fromEntries(new URLSearchParams(text));
}

function isGranted(reply: Reply): boolean {
  return reply.status >= 200 && reply.status < 300 && stringAt(answerOf(reply), "error") === "";
}
