import { dirname, relative } from "node:path";
import type { Reported } from "../../core/check.js";
import type { Finding, ObjectRef } from "../../core/finding.js";
import { plainPath } from "../../core/identity.js";
import type { Judgement } from "../../core/report.js";
import { toFinding } from "../../core/run-check.js";
import type { Config, Waiver } from "./config.js";

const expired: Reported = {
  id: "config/waiver-expired",
  severity: "warning",
  summary: "A waiver in holdshort.yaml has expired.",
  why: "It no longer applies, so what it waived counts again.",
  remedy: "Mend the finding and remove the waiver, or set a later date.",
};

const unused: Reported = {
  id: "config/waiver-unused",
  severity: "info",
  summary: "A waiver in holdshort.yaml matched no finding in this run.",
  why: "If the finding is gone for good, the waiver would hide its return.",
  remedy: "Remove it, or correct its subject and object.",
};

export const WAIVER_CHECKS = [expired, unused];

const WILDCARDS = new Map(Object.entries({ "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" }));

function toPattern(glob: string, ending: string): RegExp {
  const source = glob.replaceAll(/\*\*\/|\*\*?|[^\w/]/g, (part) => WILDCARDS.get(part) ?? `\\${part}`);
  return new RegExp(`^${source}${ending}`, "s");
}

function namesOf({ kind, namespace, name }: ObjectRef): string[] {
  return [name, `${kind}/${name}`, ...(namespace ? [`${kind}/${namespace}/${name}`] : [])];
}

type Named = Pick<Judgement, "id" | "kind">;

interface Compiled {
  waiver: Waiver;
  isExpired: boolean;
  subject?: RegExp;
  object?: RegExp;
}

/** The waivers of one run. It remembers which of them were used. */
export class Waivers {
  readonly #all: Compiled[];
  readonly #used = new Set<Waiver>();

  constructor(
    private readonly config: Config,
    today: string,
  ) {
    this.#all = (config.waivers ?? []).map((waiver) => {
      const subject = plainPath(waiver.subject ?? ".");
      return {
        waiver,
        isExpired: waiver.expires !== undefined && waiver.expires < today,
        subject: subject === "." ? undefined : toPattern(subject, "(?:/|$)"),
        object: waiver.object === undefined ? undefined : toPattern(waiver.object, "$"),
      };
    });
  }

  /** As a waiver names it. Only a path depends on the working folder. */
  #nameOf({ id, kind }: Named, path = id): string {
    const isPath = kind !== "cluster" && kind !== "release" && id !== "-" && !id.includes("://");
    return plainPath(isPath ? relative(dirname(this.config.file), path) : path);
  }

  find({ check, location, object }: Finding, of: Named): Waiver | undefined {
    const matches = this.#all
      .filter(({ waiver, isExpired }) => waiver.check === check && !isExpired)
      .filter(
        ({ subject }) => !subject || subject.test(this.#nameOf(of)) || subject.test(this.#nameOf(of, location?.file)),
      )
      .filter(({ object: pattern }) => !pattern || (object && namesOf(object).some((name) => pattern.test(name))));
    for (const { waiver } of matches) this.#used.add(waiver);
    return matches[0]?.waiver;
  }

  /** On the waivers that have expired, and those that were not needed though their subject was judged. */
  remarks(judged: readonly Named[], isPartial: boolean): Finding[] {
    const names = judged.map((one) => this.#nameOf(one));
    const { file } = this.config;
    return this.#all.flatMap(({ waiver, isExpired, subject }) => {
      const { check, expires, location = { file } } = waiver;
      const isJudged = names.some(
        (name) =>
          !subject || name === "." || subject.test(name) || plainPath(waiver.subject ?? "").startsWith(`${name}/`),
      );
      if (!isJudged || this.#used.has(waiver) || (isPartial && !isExpired)) return [];
      const message = `the waiver of ${check} ${isExpired ? `expired on ${expires}` : "matched nothing"}`;
      return [{ ...toFinding(isExpired ? expired : unused, file, { message }), location }];
    });
  }
}
