import type { Job, LooseFile } from "../../subjects/subject-type.js";

/** What one path holds. */
export interface Found {
  path: string;
  subjects: Job[];
  /** Those that belong to none of them. */
  files: LooseFile[];
  /** The paths that may lead to further subjects, by the kind of those. */
  clues: Map<string, string[]>;
  /** What a pattern left out. */
  excluded: string[];
  ignored: string[];
}
