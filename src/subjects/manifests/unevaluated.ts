import type { Recorder } from "../../core/recorder.js";
import { inputEmpty } from "../../input/checks.js";
import type { LooseFile } from "../subject-type.js";

const REMEDY = "Render them and pipe the result to holdshort check -, and leave these files out with --exclude.";

/** Counts the files that are in another language than YAML or JSON. */
export function countUnevaluated(files: readonly LooseFile[], out: Recorder): void {
  for (const { file, unevaluated } of files) {
    if (!unevaluated) continue;
    const { language, givesManifests } = unevaluated;
    const at = { file };
    if (givesManifests) {
      const reason = `manifests in ${language} were not evaluated`;
      out.skip(inputEmpty, { cause: "off", reason, remedy: REMEDY, at, unchecked: "source" });
    } else {
      const reason = `a file in ${language} was passed over`;
      out.skip(inputEmpty, { cause: "not-applicable", reason, at, unchecked: "file" });
    }
  }
}
