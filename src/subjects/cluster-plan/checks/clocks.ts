import type { ClockSample } from "../facts.js";
import { unmeasured } from "../machine.js";
import { NEVER, nodeProbe } from "../probe.js";
import type { NodeProbe, SiteProbe } from "../probe.js";

const unsynced = nodeProbe({
  id: "node/clock-unsynced",
  code: "PF-501",
  severity: "error",
  summary: "A node's clock is not synchronised.",
  why: "Certificates and leases depend on the nodes agreeing on the time.",
  remedy: "Give chrony or systemd-timesyncd a server that it can reach, and wait until it has synchronised.",
  test: ({ machine }) =>
    machine.match("timedatectl show", /^NTPSynchronized=(\w+)/m)[0] !== "yes" && "its clock is not synchronised",
});

const sourceUnknown = nodeProbe({
  id: "node/ntp-source-unknown",
  code: "PF-503",
  severity: "warning",
  summary: "Neither chrony nor systemd-timesyncd names a time server on a node.",
  why: "Its clock may drift from the others.",
  remedy: "Configure a time server.",
  test({ machine }) {
    const names = (reading: string, server: RegExp): boolean => {
      const answer = machine.raw(reading);
      return typeof answer === "string" && server.test(answer);
    };
    return (
      !names("chronyc -n sources", /^[\^=#][*+?x~ -] +\S/m) &&
      !names("timedatectl show-timesync", /^Server(?:Name|Address)=\S/m) &&
      "it names no time server"
    );
  },
});

export const CLOCK_PROBES: readonly NodeProbe[] = [unsynced, sourceUnknown];

const MOST_SECONDS_APART = 1;
const CONVERGING_SECONDS = 0.1;

export function compareClocks(samples: readonly ClockSample[]): {
  state: "together" | "apart" | "unclear";
  spread: number;
} {
  const sorted = samples.toSorted((a, b) => a.offset - b.offset);
  const [behind, ahead] = [sorted[0], sorted.at(-1)];
  if (!behind || !ahead || sorted.length < 2) return { state: "together", spread: 0 };
  const [spread, uncertainty] = [ahead.offset - behind.offset, ahead.uncertainty + behind.uncertainty];
  if (spread <= uncertainty && spread + uncertainty > MOST_SECONDS_APART) return { state: "unclear", spread };
  return { state: spread > MOST_SECONDS_APART ? "apart" : "together", spread };
}

export const clockSkew: SiteProbe = {
  id: "node/clock-skew",
  code: "PF-502",
  severity: "error",
  summary: "The nodes' clocks are more than a second apart.",
  why: "etcd and new certificates fail on that. If the gap is closing, this is a warning.",
  remedy: "Point all nodes at the same time servers.",
  isNeeded: NEVER,
  *run({ nodes }) {
    const timed = nodes.flatMap(({ declared, facts: { clock } }) => (clock ? [{ ...clock, host: declared.host }] : []));
    const { state, spread } = compareClocks(timed);
    if (state === "unclear") unmeasured("the connections are too slow to compare clocks");
    if (state === "together" && nodes.length > 1 && timed.length < nodes.length)
      unmeasured("a node did not tell its time");
    if (state !== "apart") return;
    const later = nodes.flatMap(({ facts }) => facts.clockLater ?? []);
    const isClosing = later.length === timed.length && compareClocks(later).spread < spread - CONVERGING_SECONDS;
    const order = timed.toSorted((a, b) => a.offset - b.offset);
    yield {
      message: `the clock of ${order.at(-1)?.host} is ${spread.toFixed(1)} s ahead of that of ${order[0]?.host}${isClosing ? ", and the gap is closing" : ""}`,
      severity: isClosing ? "warning" : "error",
    };
  },
};
