import type { Bundle, Pattern } from "../bundle.js";
import type { Source } from "../source.js";

/** What the checks on a bundle.json see. */
export interface BundlePlan {
  bundle: Bundle;
  source: Source;
  /** The bundle's own, unless the user chose 3. */
  pattern: Pattern;
  /** Present for `holdshort cnab`, where some warnings are errors. */
  run?: {
    allowsUnpinned: boolean;
    /** Whether the user has said what an image may do in the cluster. */
    hasOwnPermissions: boolean;
    renderCredentials: readonly string[];
    kubeconfigCredential?: string;
  };
}
