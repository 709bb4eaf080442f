import type { CheckInfo } from "../core/check.js";
import type { Recorder } from "../core/recorder.js";
import type { Judgement } from "../core/report.js";
import type { Pruning } from "../gitops/application.js";
import type { Neighbour } from "../gitops/entries.js";
import type { ChartTarget } from "../helm/render-context.js";
import type { Checkout } from "../host/git.js";
import type { FileInput } from "../input/file-input.js";
import type { Entry, EntryType } from "../input/files.js";
import type { KubeObject } from "../k8s/object.js";
import type { Install } from "../objects/judge-objects.js";
import type { Target } from "../objects/target.js";

/** What is judged in one go: mostly one subject. */
export interface Job {
  kind: string;
  id: string;
}

/** A subject that is one file, folder or stream. */
export interface InputJob extends Job {
  input: FileInput;
}

/** For a type with `clues`: the files and folders below an argument that have one. */
export interface CluesJob extends Job {
  paths: string[];
}

/** What is known of a file from which another program may make manifests. */
export interface Unevaluated {
  language: string;
  givesManifests: boolean;
}

/** A file that belongs to no other subject. */
export interface LooseFile extends FileInput {
  unevaluated?: Unevaluated;
  /** An application that was not rendered may fill in its placeholders. */
  mayGetSettings?: boolean;
}

export interface FolderEntry {
  path: string;
  entries: readonly Entry[];
  /** Whether the user gave this very path. */
  isNamed: boolean;
}

export interface FileEntry {
  input: FileInput;
  name: string;
  /** Its first `HEAD_BYTES`. */
  head: Uint8Array;
  /** Throws an `InputError`. */
  readAll: () => Uint8Array;
  isNamed: boolean;
}

/** Enough for a long opening comment. */
export const HEAD_BYTES = 16_384;

export interface ArchiveEntry {
  input: FileInput;
  paths: readonly string[];
  isNamed: boolean;
}

/** A path that the user gave with `--as`. */
export interface NamedEntry {
  input: FileInput;
  type: EntryType | undefined;
  /** Finds the subjects below a folder as usual. */
  search: (folder: string) => void;
}

/**
 * How a kind of subject is found. This part is loaded at every start, so it imports little and `load` brings the rest.
 * The functions that look at the disk may throw an `InputError`.
 */
export interface SubjectType<Found extends Job = Job, Options = unknown> {
  kind: string;
  /** For the last line of a report, where the kind and an "s" will not do. */
  noun?: readonly [singular: string, plural: string];
  /** Its ids, unless a command of its own lists them. */
  checks?: readonly CheckInfo[];
  /** It is nothing but Kubernetes objects, which it hands to `context.judgeObjects`. */
  givesObjects?: boolean;
  /** Its jobs are plain data and keep a core busy, so any thread may take them. */
  isThreaded?: boolean;
  takesStream?: boolean;
  /** Names that a search looks at beside YAML, JSON and archives. */
  fileNames?: readonly string[];

  /**
   * For subjects that other subjects' objects declare. A file that holds one of these texts stays what it is, and is
   * handed to this type as well, once the others are planned.
   */
  clues?: readonly string[];
  /** The same for a folder whose files a search does not look at. */
  isClue?(folder: FolderEntry): boolean;

  /** For `--as`. Without it, the kind cannot be asked for. */
  named?(entry: NamedEntry): Found | undefined;
  /** For an argument that says what it is, or that is a part of something larger. */
  inArgument?(path: string): Found | undefined;
  inFolder?(folder: FolderEntry): Found | undefined;
  /** Whether a path below a subject's folder belongs to it. What does not is searched on. By default all does. */
  owns?(folder: string, path: string, isFolder: boolean): boolean;
  inFile?(file: FileEntry): Found | undefined;
  inArchive?(archive: ArchiveEntry): Found | undefined;
  /** For the one type that takes the files below an argument that no other subject has. */
  inRest?(path: string, files: LooseFile[]): Found;

  /** Why the options make no sense if there is no such subject. The user would believe that they had been applied. */
  idleOptions?(options: Options): string | undefined;
  /** Its options that are paths, each moved by `at`, for a run on a copy of the tree. */
  relocate?(options: Options, at: (path: string) => string): Partial<Options>;
  /** What the report says of the target when the user gave none. */
  targetNote?: string;
  load(): Promise<SubjectRules<Found, Job, Options>>;
}

/** What git says of the tree. */
export interface Changes {
  /** Whether the path, or anything below it, may have changed. In doubt it has. */
  touch(path: string): boolean;
  /** The names in a folder that have changed or hold a change. */
  namesIn(folder: string): string[];
}

/** For rules about a change itself. */
export interface ChangeHistory extends Changes {
  /** The files that git lists as added, changed or deleted, relative to the folder and with `/`. */
  filesBelow(folder: string): { path: string; existedBefore: boolean }[];
  /** What one of those held at the revision. */
  earlierBytes(path: string): Promise<Uint8Array | undefined>;
}

export interface ChangeReview<Planned> {
  /** The jobs that need to know something of the change, each with the job that takes its place. */
  revised: [Planned, Planned][];
  /** What is said of the change itself. */
  judgements: Judgement[];
}

export type IsExcluded = (path: string, isFolder: boolean) => boolean;

export interface PlanContext {
  /** By the user's patterns. */
  isExcluded: IsExcluded;
  /** For a subject that must render to know what it reads: the cluster that a path goes to. */
  targetOf: (path: string) => ChartTarget;
  checkoutOf: (path: string) => Checkout | undefined;
  /** For a type with `clues`: the subjects that were found without any. */
  neighbours: readonly Neighbour[];
  /** Puts off a clean-up until the jobs have been judged. */
  onEnd: (cleanUp: () => void) => void;
}

/** How a kind of subject is judged. */
export interface SubjectRules<Found extends Job, Planned extends Job, Options = unknown> {
  /** Makes its jobs, with all that they need of the options. Throws a `UsageError`. */
  plan(found: Found[], options: Options, context: PlanContext): Planned[] | Promise<Planned[]>;
  /** The files and folders that a job is made from. Undefined for a stream. */
  reads(job: Planned): readonly string[] | undefined;
  /** What may change its objects from afar. Whether it did is told by comparing them with those at the revision. */
  restsOn?(job: Planned): readonly string[];
  /** For a job with `restsOn`: a text that changes when its settings do, even if its objects cannot be seen. */
  declarationOf?(job: Planned): string;
  /** Those that mean something only within it. They are not judged by themselves as well. */
  parts?(job: Planned): readonly string[];
  /** The job without the files that other subjects have as parts. For a subject that is a set of files. */
  without?(job: Planned, isPart: (path: string) => boolean): Planned | undefined;
  /** For a job that could not be followed to its end: the repository in which it may use any folder. */
  mayUseAnyIn?(job: Planned): string | undefined;
  /** The job as one that such a job may give variables or values. `rootOf` gives that repository for a path in it. */
  withUnseenSettings?(job: Planned, rootOf: (path: string) => string | undefined): Planned;
  /** The files whose CRDs count for the other subjects of the run. */
  definitionFiles?(job: Planned): readonly FileInput[];
  /** Under `--changed-since`: is given all jobs of its kind, before they are narrowed. */
  reviewChanges?(jobs: Planned[], changes: ChangeHistory): Promise<ChangeReview<Planned>>;
  /** As much of a job as the changes reach, where that can be less than all or nothing. */
  narrow?(job: Planned, changes: Changes): Planned | undefined;
  /** Further jobs that these lead to. */
  follow?(jobs: Planned[]): Job[];
  /** Jobs with the same key go to one thread together. */
  batchOf?(job: Planned): string;
  /** How many subjects a job judges, if more than one. */
  sizeOf?(job: Planned): number;
  judge(job: Planned, context: JudgeContext): Promise<Judgement[]>;
}

/** Calls `create` at the first use of `key` only. The key is the class or function that the thing is known by. */
export type Share = <Shared>(key: unknown, create: () => Shared) => Shared;

/** For objects that a controller keeps in step with the tree. */
export interface Managed {
  /** The whole path of the folder from which the application was reached. */
  home: string;
  /** The subject that installs its declaration. */
  parent?: string;
  declaration: KubeObject;
  /** Tells apart the clusters of one folder. */
  destination: string;
  /** An object that cannot be updated is deleted and created again. */
  isForced?: boolean;
  /** The kustomization above its declaration does not take that in, so nothing installs it. */
  isLeftOut: boolean;
  /** Absent if nothing is known to install the application. */
  pruning?: Pruning;
}

export interface SubjectInstall extends Install {
  application?: Managed;
}

export interface JudgeContext {
  target: Target;
  /** `judgeObjects` for this target. It is handed in so that a run can also collect what would be installed. */
  judgeObjects(install: SubjectInstall, out: Recorder): Promise<void>;
  /** Shares a thing among the jobs of one thread. If it has a `close`, that is called when they are done. */
  perRun: Share;
  /** Shares a thing among the jobs of one batch. */
  perBatch: Share;
  /** For a job of many subjects: one more is done. */
  onSubjectDone(): Promise<void>;
}

export function inputJob(kind: string, input: FileInput): InputJob {
  return { kind, id: input.file, input };
}

/** For `reads`, where a subject is no more than its path. */
export function pathOf({ input }: InputJob): string[] | undefined {
  return input.bytes ? undefined : [input.file];
}
