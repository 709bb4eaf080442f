import { AGGREGATES } from "./aggregates.js";
import type { Builtins } from "./builtin.js";
import { COLLECTIONS } from "./collections.js";
import { CRYPTO } from "./crypto.js";
import { DEPRECATED } from "./deprecated.js";
import { ENCODING } from "./encoding.js";
import { GLOB } from "./glob.js";
import { GLOBS_MATCH } from "./globs-match.js";
import { GRAPH } from "./graph.js";
import { JSON_PATCH } from "./json-patch.js";
import { JSON_PATHS } from "./json-paths.js";
import { JSON_SCHEMA } from "./json-schema.js";
import { NET } from "./net.js";
import { NUMBERS } from "./numbers.js";
import { OBJECTS } from "./objects.js";
import { OPA_ONLY } from "./opa-only.js";
import { OPERATORS } from "./operators.js";
import { REGEX } from "./regex.js";
import { RUNTIME } from "./runtime.js";
import { SEMVER } from "./semver.js";
import { SERIALISATION } from "./serialisation.js";
import { STRINGS } from "./strings.js";
import { TIME } from "./time/time.js";
import { TYPES } from "./types.js";
import { UNITS } from "./units.js";
import { URLS } from "./urls.js";
import { UUID } from "./uuid.js";

export const BUILTINS: Builtins = {
  ...AGGREGATES,
  ...COLLECTIONS,
  ...CRYPTO,
  ...DEPRECATED,
  ...ENCODING,
  ...GLOB,
  ...GLOBS_MATCH,
  ...GRAPH,
  ...JSON_PATCH,
  ...JSON_PATHS,
  ...JSON_SCHEMA,
  ...NET,
  ...NUMBERS,
  ...OBJECTS,
  ...OPA_ONLY,
  ...OPERATORS,
  ...REGEX,
  ...RUNTIME,
  ...SEMVER,
  ...SERIALISATION,
  ...STRINGS,
  ...TIME,
  ...TYPES,
  ...UNITS,
  ...URLS,
  ...UUID,
};
