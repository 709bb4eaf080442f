import type { OperatorLayout } from "../../subjects/olm/repo/layout.js";
import type { FileInput, SoloJob } from "../job.js";

export interface FoundOperator {
  path: string;
  layout: OperatorLayout;
  /** When the path was one of its bundles: that folder's name. */
  only?: string;
}

/** What one path holds. `files` are those outside everything else. */
export interface Found {
  path: string;
  bundles: string[];
  /** Of bundles, as `docker://REF`. */
  images: string[];
  operators: FoundOperator[];
  catalogs: { path: string; isFile: boolean }[];
  solos: SoloJob[];
  files: FileInput[];
  /** What a pattern left out. */
  excluded: string[];
  ignored: string[];
  /** Whether some of it is judged as a part of a kustomization. */
  isLeft?: boolean;
}

export function nothingFound(path: string): Found {
  return {
    path,
    bundles: [],
    images: [],
    operators: [],
    catalogs: [],
    solos: [],
    files: [],
    excluded: [],
    ignored: [],
  };
}

export function holdsSubjects({ bundles, images, operators, catalogs, solos }: Found): boolean {
  return [bundles, images, operators, catalogs, solos].some(({ length }) => length > 0);
}
