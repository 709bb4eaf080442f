import { createHash } from "node:crypto";
import type { Cluster } from "../../../cluster/cluster.js";
import { MissingFact } from "../../../core/check.js";
import type { GatheredFacts } from "../../../core/check.js";
import { stringify } from "../../../core/json.js";
import type { ValueMap } from "../../../core/value.js";
import { describeAddress } from "../../../helm/chart-source.js";
import type { ChartAddress, ChartSource } from "../../../helm/chart-source.js";
import { readChart } from "../../../helm/chart.js";
import type { Chart } from "../../../helm/chart.js";
import type { Helm } from "../../../helm/program.js";
import { render, template } from "../../../helm/render.js";
import type { RenderTarget } from "../../../helm/render.js";
import { fetchPayload } from "../../../helm/storage.js";
import { findValueUse } from "../../../helm/value-use.js";
import { validatorOf } from "../../../helm/values-schema.js";
import { activeCharts, overlay, withOtherDefaults } from "../../../helm/values.js";
import { isSame } from "../../../k8s/compare.js";
import { RemoteReference } from "../../../schema/json-schema/schema.js";
import type { Target, Upgrade } from "../plan.js";
import { gatherChange } from "./change.js";
import { gatherCrds } from "./crds.js";

/** What all clusters of a run share. */
export interface HelmTools {
  helm: Helm;
  charts: ChartSource;
}

export async function gatherUpgrade(
  cluster: Cluster,
  upgrade: Upgrade,
  address: ChartAddress,
  { helm, charts }: HelmTools,
): Promise<GatheredFacts> {
  const { facts } = cluster;
  const { server, head, release, flags } = upgrade;
  const chart = await facts.get(`chart ${describeAddress(address)}`, async () =>
    readChart(await charts.locate(address), describeAddress(address)),
  );
  if (chart instanceof MissingFact) return stoppedAt(chart, { target: chart, rendering: chart });

  const given = valuesFor(upgrade, chart);
  const target: Target = { chart, given, active: activeCharts(chart, given) };
  const renderTarget = (): RenderTarget => ({ helm, server, access: cluster.connection.access, release: head.current });
  const key = `${head.current.driver} ${head.current.namespace}/${head.current.name} with ${describeAddress(address)}${describeFlags(upgrade)}`;

  const staysInside = !target.active.some((active) => validatorOf(active.chart) instanceof RemoteReference);
  const rendering = await facts.get(`render of ${key}`, async () =>
    render(renderTarget(), await charts.locate(address), given, staysInside),
  );
  if (rendering instanceof MissingFact) return stoppedAt(rendering, { target, rendering });
  const { manifest } = rendering;
  if (!manifest) return stoppedAt(new MissingFact("failed", "the new chart does not render"), { target, rendering });

  async function installedChart(): Promise<string | undefined> {
    return (
      charts.restore(await fetchPayload(cluster, head.current)) ??
      charts.locateOtherVersion(address, release.chart.version)
    );
  }
  const mayReuse =
    flags.valuesMode !== "reuse" &&
    !rendering.schemaRefusal &&
    !rendering.failure &&
    !isSame(release.defaults, chart.defaults);
  const [change, valueUse, reuseFails] = await Promise.all([
    gatherChange(cluster, upgrade, manifest.objects),
    facts.get(`use of values in ${key}`, async () =>
      findValueUse(renderTarget(), await charts.locate(address), userValues(upgrade), installedChart),
    ),
    mayReuse &&
      facts.get(`--reuse-values on ${key}`, async () => {
        const values = withOtherDefaults(chart, release.defaults, given);
        const mode = { isLive: rendering.isLive, skipsSchema: !staysInside };
        return (await template(renderTarget(), await charts.locate(address), values, mode)).refusal !== undefined;
      }),
  ]);
  return { target, rendering, change, valueUse, reuseFails, crds: await gatherCrds(cluster, server, target, change) };
}

function stoppedAt(missing: MissingFact, known: GatheredFacts): GatheredFacts {
  return { change: missing, crds: missing, valueUse: missing, reuseFails: missing, ...known };
}

/** Any -f or --set drops the stored values, unless a flag says to reuse them. */
function userValues({ release, flags: { overrides, valuesMode } }: Upgrade): ValueMap {
  if (valuesMode === "reuse" || valuesMode === "reset-then-reuse") return overlay(release.config, overrides ?? {});
  return valuesMode === "reset" || Object.keys(overrides ?? {}).length > 0 ? (overrides ?? {}) : release.config;
}

function valuesFor(upgrade: Upgrade, chart: Chart): ValueMap {
  const values = userValues(upgrade);
  return upgrade.flags.valuesMode === "reuse" ? withOtherDefaults(chart, upgrade.release.defaults, values) : values;
}

/** So that a snapshot answers only for the values that it was taken with. */
function describeFlags({ flags: { overrides, valuesMode } }: Upgrade): string {
  const digest = overrides && createHash("sha256").update(stringify(overrides, "")).digest("hex").slice(0, 12);
  return `${digest ? ` and values ${digest}` : ""}${valuesMode ? ` (${valuesMode})` : ""}`;
}
