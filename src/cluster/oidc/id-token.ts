import { LookupError } from "../../core/errors.js";
import { stringAt, valueAt } from "../../core/value.js";
import type { Value } from "../../core/value.js";
import { withoutInterruption } from "../../host/cleanup.js";
import { withLockFile } from "../../host/lock-file.js";
import { destinationOf } from "../../host/write-file.js";
import { tryParseJson } from "../../input/json.js";
import type { KubeconfigSection } from "../kubeconfig.js";
import { Issuer, ISSUER_SECONDS } from "./issuer.js";
import { TokenStore } from "./token-store.js";

// An issuer may take a refresh token only once, and give the next in return. So one is spent only by one run at a time,
// only if the kubeconfig can take the next, and never by a run that could end before it has saved that.

/** kubectl's allowance for clocks that differ. */
const MARGIN_SECONDS = 10;
const LOCK_SECONDS = 4 * ISSUER_SECONDS;

/** The id-token of a user with `auth-provider: oidc`, refreshed if it has expired. Throws a `LookupError`. */
export async function currentIdToken({ value, source }: KubeconfigSection): Promise<string> {
  const config = valueAt(value, "auth-provider", "config");
  const unexpired = unexpiredToken(config);
  if (unexpired) return unexpired;
  if (!source || stringAt(config, "refresh-token") === "")
    throw new LookupError("the kubeconfig has no valid id-token, and no refresh-token to get one with; log in again");

  const store = new TokenStore(source.file, source.name);
  store.requireWritable();
  // Not kubectl's own lock: kubectl does not wait for that, and would then lose the tokens that it has just been given.
  return withLockFile(`${destinationOf(source.file)}.holdshort-lock`, LOCK_SECONDS, async () => {
    const latest = store.read();
    return (
      unexpiredToken(latest) ??
      refresh(latest, store).catch((error: unknown) => {
        const fromAnother = unexpiredToken(store.read());
        if (!fromAnother) throw error;
        return fromAnother;
      })
    );
  });
}

async function refresh(config: Value, store: TokenStore): Promise<string> {
  const issuer = new Issuer(config);
  try {
    const endpoint = await issuer.tokenEndpoint();
    const { "id-token": idToken } = await withoutInterruption(async () => {
      const tokens = await issuer.refresh(endpoint);
      await store.save(tokens);
      return tokens;
    });
    if (!idToken) throw new LookupError("the issuer gave no id-token; log in again, with the scope openid");
    return idToken;
  } finally {
    await issuer.close();
  }
}

/** The API server checks the signature. A token that tells no expiry is left to it too. */
function unexpiredToken(config: Value | undefined): string | undefined {
  const token = stringAt(config, "id-token");
  const claims = tryParseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  const hasExpired = Number(valueAt(claims, "exp")) <= Date.now() / 1000 + MARGIN_SECONDS;
  return token === "" || hasExpired ? undefined : token;
}
