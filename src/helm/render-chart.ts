import { LookupError } from "../core/errors.js";
import { isBadRequest } from "../core/memory.js";
import { stringAt } from "../core/value.js";
import type { ValueMap } from "../core/value.js";
import { TemporaryFolder } from "../host/temporary.js";
import { writeYaml } from "../input/yaml/write.js";
import { ChartPlaces } from "./chart-places.js";
import type { ChartRequest, RenderedChart } from "./chart-request.js";
import { chartOf } from "./chart.js";
import { notRendered, renderFailed } from "./checks.js";
import { BrokenDependency, documentOf, withDependencies } from "./dependencies.js";
import type { StoredChart } from "./dependencies.js";
import { openChart } from "./open-chart.js";
import type { RenderContext } from "./render-context.js";
import { Rendering, stopAt } from "./rendering.js";

export type { ChartRequest, RenderedChart } from "./chart-request.js";

/**
 * The objects that installing a chart gives, each knowing where a person would change it.
 * Undefined if there are none to be had, and then the reason is recorded. Several renders may run at once.
 */
export async function renderChart(request: ChartRequest, context: RenderContext): Promise<RenderedChart | undefined> {
  const { at } = request;
  const folder = new TemporaryFolder();
  try {
    const opened = await openChart(request.chart, at, context);
    if (!opened) return undefined;
    // For an application that installs one, helm's refusal is the right answer.
    if (!at && stringAt(documentOf(opened, "Chart.yaml")?.document.value, "type") === "library") {
      context.out.skip(notRendered, { cause: "not-applicable", reason: "a library chart has no objects" });
      return undefined;
    }

    const whole = await withDependencies(opened, { charts: context.tools.charts, root: opened.root });
    const stored = request.defaults ? withDefaults(whole, request.defaults) : whole;
    const files = new ChartPlaces(chartOf(stored.files, stored.shownAs), stored);
    return await new Rendering(files, request, context, folder).run();
  } catch (error) {
    if (error instanceof BrokenDependency) return stopAt(context, renderFailed, [error.problem]);
    // Flags from the command line were read before, so these are an application's own.
    if (isBadRequest(error)) return stopAt(context, renderFailed, [{ message: error.message, at }]);
    if (!(error instanceof LookupError)) throw error;
    context.out.skip(notRendered, { cause: "failed", reason: error.message, at, unchecked: "chart" });
    return undefined;
  } finally {
    folder.remove();
  }
}

/** With `added`, it is rendered from a copy. */
function withDefaults(chart: StoredChart, defaults: ValueMap): StoredChart {
  const files = new Map(chart.files).set("values.yaml", () => Buffer.from(writeYaml(defaults)));
  return { ...chart, files, added: chart.added ?? new Map() };
}
