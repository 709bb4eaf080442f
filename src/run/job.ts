import type { CheckInfo, Omission } from "../core/check.js";
import { errorMessage } from "../core/errors.js";
import { toJudgement } from "../core/report.js";
import type { Judgement, SubjectKind } from "../core/report.js";
import { emptyOutcome, toSkip } from "../core/run-check.js";
import type { Value } from "../core/value.js";
import { cannotRead, inputUnreadable } from "../input/checks.js";
import { readFile } from "../input/files.js";
import { InputError } from "../input/input-error.js";
import type { PolicySource } from "../policy/source.js";
import type { ManifestFile } from "../subjects/manifests/crds.js";
import type { ExternalResult } from "../subjects/olm/checks/invocation.js";
import { UnreadableFile } from "../subjects/olm/read/unreadable.js";
import type { Selection } from "../subjects/olm/repo/audit.js";
import type { RepoConfig } from "../subjects/olm/repo/config.js";
import type { OperatorLayout } from "../subjects/olm/repo/layout.js";
import type { RepoSettings } from "../subjects/olm/repo/run-rules.js";
import type { BundleSettings } from "../subjects/olm/settings.js";
import type { KubeVersion } from "../version/kube-version.js";
import type { OpenShiftVersion } from "../version/openshift.js";

// A job is what one thread judges in one go. Jobs and settings are plain data, so that any thread can take them.

/** A file to read. A stream was read beforehand, and a folder that could not be listed has its problem instead. */
export interface FileInput {
  file: string;
  bytes?: Uint8Array;
  problem?: string;
}

export interface OperatorJob {
  kind: "operator";
  id: string;
  name: string;
  layout: OperatorLayout;
  selection: Selection;
  config: RepoConfig;
  waived: string[];
}

export interface CatalogJob {
  kind: "catalog";
  id: string;
  isFile: boolean;
  catalogVersion: OpenShiftVersion | null;
  config: RepoConfig;
  /** What is waived for the files below each path. */
  waivers: { path: string; waived: string[] }[];
  /** Report only on the files below these paths. */
  touched?: string[];
}

export type Job =
  | { kind: "bundle"; id: string; externalResults?: ExternalResult[] }
  | { kind: "manifests"; id: string; files: FileInput[]; kubeVersion: KubeVersion }
  | OperatorJob
  | CatalogJob;

/** A subject that the main thread judges. */
export interface SoloJob {
  kind: "plan" | "cluster-spec" | "cnab" | "chart" | "kustomization";
  id: string;
  input: FileInput;
  /** What else it is made from. */
  reads?: string[];
}

export function isSolo(job: Job | SoloJob): job is SoloJob {
  return "input" in job;
}

/** Throws an `InputError`. */
export function bytesOf({ file, bytes, problem }: FileInput): Uint8Array {
  if (problem !== undefined) throw new InputError("access", problem);
  return bytes ?? readFile(file);
}

export function toManifestFile(input: FileInput): ManifestFile {
  return { file: input.file, read: () => bytesOf(input) };
}

export interface CrdSources {
  given: Value[];
  beside: FileInput[];
}

export interface Settings {
  bundles: BundleSettings;
  /** Present whenever there is an operator to judge. */
  repository?: RepoSettings;
  policy?: PolicySource;
  crds?: CrdSources;
}

/** How many subjects a job judges. */
export function sizeOf(job: Job): number {
  return job.kind === "operator" ? 1 + Object.keys(job.selection.bundles).length : 1;
}

export const crashed: CheckInfo = {
  id: "run/crashed",
  summary: "holdshort failed while it judged a subject.",
  why: "The subject was not judged, so the verdict is incomplete.",
  remedy: "This is a bug in holdshort, unless memory ran out. Please report it.",
};

interface Named {
  id: string;
  kind: SubjectKind;
}

export function unjudged({ id, kind }: Named, check: CheckInfo, omission: Omission): Judgement {
  return toJudgement({ id, kind, objects: 0 }, { ...emptyOutcome(), skipped: [toSkip(check, id, omission)] });
}

/** The judgement of a subject whose reading or judging threw. */
export function stoppedBy(error: unknown, subject: Named): Judgement {
  if (error instanceof UnreadableFile) return unjudged(subject, inputUnreadable, cannotRead(error.file, error.error));
  if (error instanceof InputError) return unjudged(subject, inputUnreadable, cannotRead(subject.id, error));
  return unjudged(subject, crashed, { cause: "failed", reason: `holdshort crashed: ${errorMessage(error)}` });
}
