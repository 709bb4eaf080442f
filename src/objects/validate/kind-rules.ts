import type { ValueMap } from "../../core/value.js";
import type { ObjectIndex } from "../../k8s/object-index.js";
import type { OpenRule } from "../left-to-server.js";
import type { TextRule } from "./text-rules.js";
import type { Release, Validation } from "./validation.js";

/** What the API server does with one kind, in this order. Each part gets the decoded object. */
export interface KindRules<Decoded extends ValueMap = ValueMap> {
  /** Fills in the object itself. It also runs on a stored object, which may have its defaults already. */
  defaults?(object: Decoded, release: Release): void;
  /** Changes the object as the server does before validation, such as by keeping what it once allocated. */
  prepare?(object: Decoded, stored: Decoded | undefined, release: Release): void;
  /** For `metadata.name`. By default a DNS subdomain. */
  name?: TextRule | ((release: Release) => TextRule);
  /** Most kinds want a domain in each finalizer that is not Kubernetes' own. */
  allowsBareFinalizers?: boolean;
  /** For a new object and an update alike. The metadata is validated already, and `status` is not validated. */
  validate?(object: Decoded, v: Validation): void;
  update?(object: Decoded, stored: Decoded, v: Validation): void;
  /** For an object that is valid so far: the rules that only the server can apply to it. */
  open?(object: Decoded, stored: Decoded | undefined, held: ObjectIndex): OpenRule[];
}

/** By `apiVersion Kind`, such as `apps/v1 Deployment`. */
export type RulesByKind = Readonly<Record<string, KindRules>>;
