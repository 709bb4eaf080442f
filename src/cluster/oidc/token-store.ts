import { accessSync, constants, statSync } from "node:fs";
import { errorMessage, LookupError } from "../../core/errors.js";
import { canonical, stringify } from "../../core/json.js";
import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { withLockFile } from "../../host/lock-file.js";
import { writeAtomically } from "../../host/write-file.js";
import { decodeText } from "../../input/encoding.js";
import { readFile } from "../../input/files.js";
import { attempt, InputError } from "../../input/input-error.js";
import { tryParseJson } from "../../input/json.js";
import { writeYaml } from "../../input/yaml/write.js";
import { parseKubeconfig } from "../kubeconfig.js";
import type { Tokens } from "./issuer.js";

/** kubectl holds its lock only while it writes. */
const KUBECTL_LOCK_SECONDS = 5;

/** The `auth-provider` of one user in a kubeconfig file. Each method throws a `LookupError`. */
export class TokenStore {
  constructor(
    private readonly file: string,
    private readonly user: string,
  ) {}

  requireWritable(): void {
    try {
      accessSync(this.file, constants.W_OK);
      if (statSync(this.file).isFile()) return;
    } catch {
      // The message below says it.
    }
    throw new LookupError(
      `the id-token has expired, and ${this.file} cannot be written to, so a new refresh token would be lost`,
    );
  }

  /** Its `config` as the file has it now. Another program may have refreshed it since the run began. */
  read(): ValueMap {
    return this.#open().config;
  }

  /** Changes only the tokens, and keeps comments and layout where it can. */
  save(tokens: Tokens): Promise<void> {
    return withLockFile(`${this.file}.lock`, KUBECTL_LOCK_SECONDS, async () => {
      const { text, whole, config } = this.#open();
      const edited = Object.entries(tokens).reduce((rest, [key, token]) => {
        const old = stringAt(config, key);
        return old ? rest.replaceAll(old, () => token) : rest;
      }, text);
      Object.assign(config, tokens);
      const reread = attempt(() => parseKubeconfig(Buffer.from(edited)));
      const isRight = !(reread instanceof InputError) && canonical(reread) === canonical(whole);
      try {
        writeAtomically(this.file, isRight ? edited : inStyleOf(text, whole));
      } catch (error) {
        throw new LookupError(`the new tokens could not be saved, so log in again: ${errorMessage(error)}`);
      }
    });
  }

  #open(): { text: string; whole: Value; config: ValueMap } {
    const read = attempt(() => {
      const bytes = readFile(this.file);
      return { text: decodeText(bytes), whole: parseKubeconfig(bytes) };
    });
    if (read instanceof InputError) throw new LookupError(read.asUsageError(this.file).message);
    const entry = listAt(read.whole, "users").find((one) => stringAt(one, "name") === this.user);
    const config = valueAt(entry, "user", "auth-provider", "config");
    if (!isMap(config)) throw new LookupError(`${this.file} no longer has an oidc provider for ${this.user}`);
    return { ...read, config };
  }
}

function inStyleOf(text: string, config: Value): string {
  return tryParseJson(text) === undefined ? writeYaml(config) : `${stringify(config, "  ")}\n`;
}
