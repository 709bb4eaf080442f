import type { CheckInfo } from "../../core/check.js";
import { CHANGE_CHECKS } from "./checks/changes.js";
import { EVENTS } from "./checks/events.js";
import { sizeMismatch } from "./checks/images.js";
import { INPUT_CHECKS } from "./checks/inputs.js";
import { INSTALLATION_CHECKS } from "./checks/installation.js";
import { imageUndeclared, manifestDuplicate, manifestEmpty } from "./checks/manifest.js";
import { PERMISSION_CHECKS } from "./checks/permissions.js";
import { BUNDLE_CHECKS } from "./judge-bundle.js";

export const CNAB_CHECKS: readonly CheckInfo[] = [
  ...BUNDLE_CHECKS,
  ...PERMISSION_CHECKS,
  ...INPUT_CHECKS,
  ...INSTALLATION_CHECKS,
  ...CHANGE_CHECKS,
  ...EVENTS,
  sizeMismatch,
  imageUndeclared,
  manifestEmpty,
  manifestDuplicate,
];
