import { resolve } from "node:path";
import { unique } from "../../core/collections.js";
import type { Place } from "../../core/finding.js";
import { listAt, stringAt } from "../../core/value.js";
import type { ValueMap } from "../../core/value.js";
import { pathMissing } from "../../gitops/checks.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import { overlay } from "../../helm/values.js";
import { entryType } from "../../input/files.js";
import { itemsOf, placeOf } from "./files.js";
import type { StateFiles, Written } from "./files.js";
import { readRelease } from "./release.js";
import type { Release } from "./release.js";
import { State } from "./state.js";

/** What a helmfile installs in one environment. */
export interface EnvironmentPlan {
  name: string;
  releases: Release[];
  /** Why further releases are not among them. */
  stops: { error: unknown; at: Place }[];
  /** The environments that its states declare. */
  declared: string[];
}

/** A helmfile that declares environments, and no `default` among them, is not meant to run without one. */
export async function planHelmfile(path: string, files: StateFiles): Promise<EnvironmentPlan[]> {
  const usual = await planEnvironment(path, "default", files);
  const others = unique(usual.declared).filter((name) => name !== "default");
  const plans = await Promise.all(others.map((name) => planEnvironment(path, name, files)));
  return others.length === 0 || usual.declared.includes("default") ? [usual, ...plans] : plans;
}

async function planEnvironment(path: string, name: string, files: StateFiles): Promise<EnvironmentPlan> {
  const plan: EnvironmentPlan = { name, releases: [], stops: [], declared: [] };

  async function attempting(state: State | undefined, at: Place, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const mayBeForSecrets = state?.hasSecrets === true && error instanceof Refusal && error.isOfTemplate;
      plan.stops.push({
        error: mayBeForSecrets ? new OutOfReach("a template of helmfile may need the encrypted values", at) : error,
        at,
      });
    }
  }

  async function visit(file: string, overrides: ValueMap, above: readonly string[]): Promise<void> {
    if (above.includes(resolve(file))) return;
    const state = new State(file, name, files, overrides);
    await attempting(state, { file }, async () => {
      await state.read().finally(() => plan.declared.push(...state.environments));
      // helmfile passes over a state that does not know the environment.
      const isKnown = name === "default" || state.environments.includes(name);
      for (const entry of state.list("helmfiles"))
        await attempting(state, placeOf(entry), async () => {
          let given: ValueMap = {};
          for (const item of itemsOf(entry, "values"))
            for (const { values } of await files.values(item, state.folder, state.data, false))
              given = overlay(given, values);
          const pattern = stringAt(entry.value) || stringAt(entry.value, "path");
          for (const inner of files.find(state.folder, pattern, placeOf(entry), /[*?[]/.test(pattern)))
            await visit(inner, given, [...above, resolve(file)]);
        });
      for (const written of isKnown ? state.list("releases") : [])
        await attempting(state, placeOf(written), async () => {
          const release = await readRelease(written, state).catch((error: unknown) => {
            if (!(error instanceof Refusal && error.check === pathMissing && isPrepared(written, state))) throw error;
            throw new OutOfReach(`${error.message}, but a hook that is never run may make it`, placeOf(written));
          });
          if (release) plan.releases.push(release);
        });
    });
  }

  await attempting(undefined, { file: path }, async () => {
    const states =
      entryType(path) === "folder" ? files.find(path, "*.{yaml,yml,gotmpl}", { file: path }, true) : [path];
    for (const file of states) await visit(file, {}, []);
  });
  return plan;
}

/** Whether a hook runs before helmfile reads the release's chart and values. */
function isPrepared(release: Written, state: State): boolean {
  const hooks = [...listAt(release.value, "hooks"), ...listAt(state.setting("hooks").value)];
  return hooks.some((hook) => listAt(hook, "events").includes("prepare"));
}
