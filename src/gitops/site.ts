import { groupBy, once, remember } from "../core/collections.js";
import type { Recorder } from "../core/recorder.js";
import { childPath } from "../input/files.js";
import { indexObjects } from "../k8s/object-index.js";
import type { ObjectIndex } from "../k8s/object-index.js";
import type { KubeObject } from "../k8s/object.js";
import { qualifiedName } from "../k8s/resource.js";
import type { Application, Delivery, DeliveryContext } from "./application.js";
import type { Entry } from "./entries.js";
import { ObjectsByName } from "./objects-by-name.js";
import type { Wanted, WrittenObjects } from "./objects-by-name.js";
import type { Repository } from "./repository.js";

/** An application that has been followed. */
export interface Followed extends Application, Pick<DeliveryContext, "reads" | "parts" | "probes"> {
  delivery: Delivery | undefined;
  /** What stood in the way. */
  out: Recorder;
}

export interface SiteFacts {
  /** The folder that stands for it. */
  home: string;
  entries: readonly Entry[];
  /** What those give. */
  declared: readonly KubeObject[];
  repository: Repository;
  /** One of its applications installs the entries, so nothing lies above them. */
  isBootstrapped: boolean;
  /** A kustomization above its entries leaves them out, or was not searched. */
  isDetached: boolean;
  /** The search started below the top of the repository. */
  isPartOfTree: boolean;
  /** All that the searched files hold, as it is written. */
  written: WrittenObjects;
}

/** The applications that one root leads to. Mostly that is a cluster. */
export class Site {
  readonly applications: Followed[] = [];
  readonly #installed = new ObjectsByName();
  readonly #declared = new ObjectsByName();
  readonly #followed = new ObjectsByName();
  readonly #ids = new Set<string>();

  constructor(readonly facts: SiteFacts) {
    this.#declared.add(facts.declared);
  }

  get repository(): Repository {
    return this.facts.repository;
  }

  get isDetached(): boolean {
    return this.facts.isDetached;
  }

  /** An application that was not seen may patch these, or give them variables. */
  get mayHaveParent(): boolean {
    const { isBootstrapped, isDetached, isPartOfTree } = this.facts;
    return !isBootstrapped && (isDetached || isPartOfTree);
  }

  /** What the site is known to install so far. */
  readonly find = (wanted: Wanted): KubeObject | undefined =>
    this.#installed.find(wanted) ?? this.#declared.find(wanted);

  /** Also what is only written somewhere in the tree, as a source often is that was applied by hand. */
  readonly findAnywhere = (wanted: Wanted): KubeObject | undefined =>
    this.find(wanted) ?? this.facts.written.nearest(wanted, this.facts.home);

  *ofKindAnywhere(groupKind: string): Generator<KubeObject> {
    yield* this.#installed.ofKind(groupKind);
    yield* this.#declared.ofKind(groupKind);
    yield* this.facts.written.ofKind(groupKind, this.facts.home);
  }

  /** In any namespace. */
  hasFollowed(wanted: Wanted): boolean {
    return this.#followed.find({ ...wanted, namespace: undefined }) !== undefined;
  }

  newId({ ref }: KubeObject): string {
    const plain = childPath(this.facts.home, `${ref.kind}/${qualifiedName(ref)}`);
    let id = plain;
    for (let count = 2; this.#ids.has(id); count++) id = `${plain}~${count}`;
    this.#ids.add(id);
    return id;
  }

  add(application: Followed): void {
    this.applications.push(application);
    this.#followed.add([application.declaration]);
    if (application.delivery?.destination === "") this.#installed.add(application.delivery.objects);
  }

  readonly #byDestination = once(() =>
    groupBy(
      this.applications.flatMap(({ delivery }) => delivery ?? []),
      ({ destination }) => destination,
    ),
  );

  /** All that goes to one cluster, once every application is known. */
  readonly installedIn = remember((destination: string): ObjectIndex => {
    const deliveries = this.#byDestination().get(destination) ?? [];
    const hasEntries = destination === "" && !this.facts.isBootstrapped;
    const objects = [...deliveries.flatMap((one) => one.objects), ...(hasEntries ? this.facts.declared : [])];
    const namespaces = new Set(objects.filter(({ ref }) => ref.kind === "Namespace").map(({ ref }) => ref.name));
    const created = deliveries.flatMap(({ createdNamespace }) => createdNamespace ?? []);
    return indexObjects([...objects, ...created.filter(({ ref }) => !namespaces.has(ref.name))]);
  });
}
