import { compareVersions, parseStrict } from "../../version/semver.js";
import type { SemVer } from "../../version/semver.js";
import { fail } from "../error.js";
import { BOOLEAN, NUMBER } from "../values/value.js";
import { anything, pure, string } from "./builtin.js";
import type { Builtins } from "./builtin.js";

/** OPA also takes a `v`, leading zeros, and a `-` or `+` with nothing after it. */
function parse(text: string): SemVer | undefined {
  const [, core = "", prerelease, build] = /^v?([\d.]+)(?:-([^+]*))?(?:\+(.*))?$/s.exec(text) ?? [];
  const unpadded = (part: string): string => part.replaceAll(/(?<=^|\.)0+(?=\d+(?:\.|$))/g, "");
  return parseStrict(unpadded(core) + (prerelease ? `-${unpadded(prerelease)}` : "") + (build ? `+${build}` : ""));
}

export const SEMVER: Builtins = {
  "semver.is_valid": pure([anything], BOOLEAN, (text) => typeof text === "string" && parse(text) !== undefined),
  "semver.compare": pure([string, string], NUMBER, (a, b) =>
    compareVersions(
      parse(a) ?? fail("argument 1 is no semantic version"),
      parse(b) ?? fail("argument 2 is no semantic version"),
    ),
  ),
};
