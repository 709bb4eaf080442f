import type { Recorder } from "../../../core/recorder.js";
import type { KubeObject } from "../../../k8s/object.js";
import { RENDER } from "../bundle.js";
import { renderFailed } from "../checks/events.js";
import { imageUndeclared } from "../checks/manifest.js";
import { locate, readArtifact } from "../images.js";
import type { ManifestFile } from "../images.js";
import { hasSecrets } from "../inputs.js";
import type { Inputs } from "../inputs.js";
import { Refusal } from "../refusal.js";
import { containerName } from "../runtime/engine.js";
import { collectOutputs, payloadFor } from "../runtime/invocation.js";
import { valuesOf } from "../runtime/parameters.js";
import type { ActionSession } from "../session.js";
import { recordConcealed } from "./conceal.js";
import { finishManifest, toStream, withRelocatedImages } from "./finish.js";
import type { Placement, FinalManifest } from "./finish.js";
import { readObjects } from "./read.js";

/** From the artifact or from a render, through the last mile. Undefined if a finding says why there is none. */
export async function obtainManifest(
  session: ActionSession,
  inputs: Inputs,
  destination: Placement,
): Promise<FinalManifest | undefined> {
  const { source, pattern, request, out } = session.setting;
  const files = pattern === 1 ? await pull(session) : await render(session, inputs);
  if (!files) return undefined;
  let objects: KubeObject[] = readObjects(files);
  await judgeDiscreetly(session, inputs, objects, (found) => found.run(imageUndeclared, { objects, source }));
  const hasMoved = Object.keys(source.relocation).length > 0;
  // An empty manifest must not be filled by the kustomization's own resources.
  if (inputs.kustomization && objects.length > 0)
    objects = await inputs.kustomization.apply(withRelocatedImages(objects, source), request, out);
  else if (hasMoved)
    objects = readObjects([
      { file: "<relocated>", bytes: Buffer.from(toStream(withRelocatedImages(objects, source))) },
    ]);
  return finishManifest(objects, destination);
}

/** If a secret went into the manifest, what is found about it does not show its values. */
export async function judgeDiscreetly(
  { setting: { request, out } }: ActionSession,
  inputs: Inputs,
  objects: readonly KubeObject[],
  judge: (out: Recorder) => Promise<void> | void,
): Promise<void> {
  const holdsSecrets = hasSecrets(inputs) && !request.showValues;
  await (holdsSecrets ? recordConcealed(objects, out, judge) : judge(out));
}

async function pull({
  bundle: { artifact },
  setting: { source, registries, out },
}: ActionSession): Promise<ManifestFile[]> {
  if (!artifact) throw new Error("the bundle has no artifact");
  return readArtifact(await locate(source, artifact, registries, out), source, artifact);
}

async function render(session: ActionSession, { parameters, injections }: Inputs): Promise<ManifestFile[] | undefined> {
  const { bundle, setting, timeoutSeconds } = session;
  const { renderOutput } = bundle;
  if (!renderOutput) throw new Error("the bundle has no manifest output");
  const image = await (await session.findInstaller()).fetch();
  const claim = session.claimFor(RENDER, valuesOf(parameters.filter(({ applies }) => applies)));
  const { failure, outputs } = await (
    await session.engine()
  ).run({
    ...payloadFor(setting.source, claim, injections),
    name: containerName(session.revision, "render"),
    image,
    network: setting.request.renderNetwork ? setting.request.containerNetwork : "none",
    isConfined: true,
    wantsOutputs: true,
    timeoutSeconds,
    signal: setting.request.signal,
    onLine: session.logger(),
    safeText: session.textFilter(),
  });
  if (failure !== undefined) throw new Refusal(renderFailed, `${RENDER} ${failure}`, bundle.at("actions", RENDER));
  const bytes = collectOutputs(bundle, [renderOutput], outputs, setting.out).get(renderOutput.name);
  return bytes && [{ file: "<rendered>", bytes }];
}
