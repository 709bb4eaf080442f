import { once } from "../core/collections.js";
import { canonical } from "../core/json.js";
import { reserve } from "../core/memory.js";
import { Recorder } from "../core/recorder.js";
import { valueAt } from "../core/value.js";
import type { ChartTarget, RenderTools } from "../helm/render-context.js";
import type { Checkout } from "../host/git.js";
import type { KubeObject } from "../k8s/object.js";
import { identityOf, titleOf } from "../k8s/resource.js";
import { lineageOf } from "./application.js";
import type { Application, Controller, DeliveryContext } from "./application.js";
import { notFollowed } from "./checks.js";
import { ApplicationQueue } from "./queue.js";
import type { Followed, Site } from "./site.js";
import { reportStop } from "./stops.js";

/** What following needs of a run. */
export interface Surroundings {
  /** Of the subjects. */
  kind: string;
  controller: Controller;
  tools: RenderTools;
  targetOf(path: string): ChartTarget;
  checkoutOf(path: string): Checkout | undefined;
  isExcluded: DeliveryContext["isExcluded"];
}

/** An application that installs a renamed copy of itself would go on for ever. */
const DEEPEST = 12;
const BYTES_PER_APPLICATION = 10_000;

const specOf = ({ value }: KubeObject): string => canonical(valueAt(value, "spec") ?? null);

export function viaOf(application: Application): string[] {
  return lineageOf(application).map(({ declaration }) => titleOf(declaration.ref));
}

/** Renders one application for a target. */
export async function follow(application: Application, target: ChartTarget, around: Surroundings): Promise<Followed> {
  const { controller, tools, isExcluded } = around;
  const { helmCharts } = controller;
  const out = new Recorder(application.id, around.kind);
  const files = { reads: new Set<string>(), parts: new Set<string>(), probes: new Set<string>() };
  const context = { ...files, tools, target, out, isExcluded, via: viaOf(application), helmCharts };
  if (context.via.length > DEEPEST) {
    const reason = `applications are nested more than ${DEEPEST} deep`;
    out.skip(notFollowed, { cause: "failed", reason, at: application.declaration.atKey(), unchecked: "source" });
    return { ...application, ...files, out, delivery: undefined };
  }
  const delivery = await controller.deliver(application, context).catch((error: unknown): undefined => {
    reportStop(error, application.declaration.atKey(), context, !application.site.isDetached);
  });
  return { ...application, ...files, out, delivery };
}

/** Follows a site from its roots down. The applications that are ready are rendered side by side. */
export async function followSite(site: Site, around: Surroundings): Promise<void> {
  const { controller } = around;
  const target = once(() => around.targetOf(site.facts.home));
  const known = new Set<string>();

  function applicationsIn(objects: readonly KubeObject[], parent?: Application): Application[] {
    const above = new Set(parent && lineageOf(parent).map(({ declaration }) => identityOf(declaration.ref)));
    return objects.flatMap((declaration) => {
      if (!controller.isApplication(declaration) || above.has(identityOf(declaration.ref))) return [];
      const key = `${identityOf(declaration.ref)} ${specOf(declaration)}`;
      if (known.has(key)) return [];
      known.add(key);
      return { id: site.newId(declaration), declaration, parent, site };
    });
  }

  /** One that installs itself runs as it has built itself from then on. */
  async function followAsInstalled(application: Application): Promise<Followed> {
    const first = await follow(application, target(), around);
    const { declaration: written } = application;
    const declaration = first.delivery?.objects.find(({ ref }) => identityOf(ref) === identityOf(written.ref));
    const isSame = !declaration || specOf(declaration) === specOf(written);
    return isSame ? first : follow({ ...application, declaration }, target(), around);
  }

  const queue = new ApplicationQueue(controller);
  queue.add(applicationsIn(site.facts.declared));
  for (let ready = queue.next(); ready.length > 0; ready = queue.next()) {
    reserve(BYTES_PER_APPLICATION * ready.length);
    const followed = await Promise.all(ready.map(followAsInstalled));
    for (const application of followed) site.add(application);
    queue.notice(followed);
    queue.add(followed.flatMap((parent) => applicationsIn(parent.delivery?.objects ?? [], parent)));
  }
}
