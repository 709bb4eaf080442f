import type { KubeObject } from "../../../k8s/object.js";
import { RENDER } from "../bundle.js";
import { renderFailed } from "../checks/events.js";
import { imageUndeclared } from "../checks/manifest.js";
import { locate, readArtifact } from "../images.js";
import type { ManifestFile } from "../images.js";
import type { Inputs } from "../inputs.js";
import { Refusal } from "../refusal.js";
import { containerName } from "../runtime/engine.js";
import { collectOutputs, payloadFor } from "../runtime/invocation.js";
import { valuesOf } from "../runtime/parameters.js";
import type { Session } from "../session.js";
import { finishManifest, toStream, withRelocatedImages } from "./finish.js";
import type { Destination, FinalManifest } from "./finish.js";
import { readObjects } from "./read.js";

/** From the artifact or from a render, through the last mile. Undefined if a finding says why there is none. */
export async function obtainManifest(
  session: Session,
  inputs: Inputs,
  destination: Destination,
): Promise<FinalManifest | undefined> {
  const { source, pattern, request, ledger } = session.setting;
  const files = pattern === 1 ? await pull(session) : await render(session, inputs);
  if (!files) return undefined;
  let objects: KubeObject[] = readObjects(files);
  ledger.run([imageUndeclared], { objects, source });
  const hasMoved = Object.keys(source.relocation).length > 0;
  // An empty manifest must not be filled by the kustomization's own resources.
  if (inputs.kustomization && objects.length > 0)
    objects = await inputs.kustomization.apply(
      withRelocatedImages(objects, source),
      request.allowRemoteResources === true,
      ledger,
    );
  else if (hasMoved)
    objects = readObjects([
      { file: "<relocated>", bytes: Buffer.from(toStream(withRelocatedImages(objects, source))) },
    ]);
  return finishManifest(objects, destination);
}

async function pull({
  bundle: { artifact },
  setting: { source, registries, ledger },
}: Session): Promise<ManifestFile[]> {
  if (!artifact) throw new Error("the bundle has no artifact");
  return readArtifact(await locate(source, artifact, registries, ledger), source, artifact);
}

async function render(session: Session, { parameters, injections }: Inputs): Promise<ManifestFile[] | undefined> {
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
    onLine: session.log,
  });
  if (failure !== undefined) throw new Refusal(renderFailed, `${RENDER} ${failure}`, bundle.at("actions", RENDER));
  const bytes = collectOutputs(bundle, [renderOutput], outputs, setting.ledger).get(renderOutput.name);
  return bytes && [{ file: "<rendered>", bytes }];
}
