import { repeats } from "../../core/collections.js";
import { listAt, valueAt } from "../../core/value.js";
import { mapAt, originBelow, pick, withMetadata } from "../../gitops/fields.js";
import type { RenderedChart } from "../../helm/chart-request.js";
import { hookEventsOf } from "../../helm/manifest.js";
import type { RenderContext } from "../../helm/render-context.js";
import type { KubeObject } from "../../k8s/object.js";
import { identityOf } from "../../k8s/resource.js";
import { postRender } from "../../kustomize/build.js";
import { metadataOf } from "./kustomization.js";

export const isHook = ({ value }: KubeObject): boolean => hookEventsOf(value).length > 0;

const nameOf = ({ ref }: KubeObject): string => identityOf(ref);

/** A chart's objects, but for its CRDs, after the post-renderers of a HelmRelease. Undefined if one fails. */
export async function postRenderRelease(
  rendered: RenderedChart,
  declaration: KubeObject,
  context: RenderContext,
): Promise<{ objects: KubeObject[]; alternates: KubeObject[] } | undefined> {
  const spec = mapAt(declaration.value, "spec");
  const steps = listAt(spec, "postRenderers").flatMap((step, index) => {
    const value = pick(mapAt(step, "kustomize"), ["patches", "images"]);
    const origin = originBelow(declaration, "spec", "postRenderers", index, "kustomize");
    return Object.keys(value).length > 0 ? [{ value, origin }] : [];
  });
  const added = metadataOf(declaration, "helm.toolkit.fluxcd.io");
  const finish = async (objects: readonly KubeObject[]): Promise<KubeObject[] | undefined> =>
    (await postRender(objects, steps, context))?.map((object) => withMetadata(object, added));

  const crds = new Set(rendered.crds);
  const templated = rendered.objects.filter((object) => !crds.has(object));
  const plain = templated.filter((object) => !isHook(object));
  const hooks = templated.filter(isHook);
  const isUntouched = (object: KubeObject): boolean =>
    isHook(object) && (spec.postRenderStrategy === "nohooks" || object.ref.name === "");
  // A hook may have the name of another object, which kustomize would refuse.
  const repeated = new Set(repeats([...plain, ...hooks], nameOf));
  const together = [...plain, ...hooks.filter((hook) => !isUntouched(hook) && !repeated.has(hook))];

  /** Each takes the place of the object of its name, since a patch fails if its object is missing. */
  async function finishOtherForms(forms: readonly KubeObject[]): Promise<KubeObject[]> {
    const byName = new Map(forms.filter((form) => !isUntouched(form)).map((form) => [nameOf(form), form]));
    const others = together.filter((object) => !byName.has(nameOf(object)));
    const built = byName.size > 0 ? await finish([...others, ...byName.values()]) : [];
    const rest = forms.filter((form) => !isUntouched(form) && byName.get(nameOf(form)) !== form);
    return [
      ...(built ?? []).filter((object) => byName.has(nameOf(object))),
      ...(rest.length > 0 ? await finishOtherForms(rest) : []),
      ...forms.filter(isUntouched),
    ];
  }

  const built = await finish(together);
  if (!built) return undefined;
  const apart = await finishOtherForms(hooks.filter((hook) => isUntouched(hook) || repeated.has(hook)));
  const hasHooks = valueAt(spec, "install", "disableHooks") !== true;
  const isInstalled = (object: KubeObject): boolean => hasHooks || !isHook(object);
  return {
    objects: [...built, ...apart].filter(isInstalled),
    alternates: (await finishOtherForms(rendered.changedByUpgrade)).filter(isInstalled),
  };
}
