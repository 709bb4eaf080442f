import { readTar } from "../../input/archive.js";
import { attempt, InputError } from "../../input/input-error.js";
import { CHART_FILE } from "../../subjects/manifests/chart/recognise.js";
import { bytesOf } from "../job.js";
import type { FileInput } from "../job.js";
import type { Found } from "./found.js";

/** Tells charts from thick bundles. Any other archive is passed over, unless it was named. */
export function addArchives(archives: readonly FileInput[], found: Found): void {
  for (const input of archives) {
    const id = input.file;
    const paths = attempt(() => [...readTar(bytesOf(input)).files.keys()]);
    if (paths instanceof InputError) found.files.push({ file: id, problem: paths.message });
    else if (paths.some((path) => path.split("/").slice(1).join("/") === CHART_FILE) && !paths.includes("bundle.json"))
      found.solos.push({ kind: "chart", id, input });
    else if (id === found.path || paths.some((path) => path.startsWith("artifacts/layout/")))
      found.solos.push({ kind: "cnab", id, input });
    else found.files.push({ file: id, bytes: new Uint8Array() });
  }
}
