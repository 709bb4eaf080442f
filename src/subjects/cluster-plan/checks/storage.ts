import { listOf, quote } from "../../../core/words.js";
import { MODULES, TOOLS, UNITS } from "../facts.js";
import { linesOf, unmeasured } from "../machine.js";
import type { Machine } from "../machine.js";
import { nodeProbe } from "../probe.js";
import type { NodeProbe } from "../probe.js";

/** By its service or its socket. */
function isActive(machine: Machine, daemon: string): boolean {
  // 3 and 4 say that no unit is active.
  const states = linesOf(machine.text("units", 3, 4));
  if (states.length !== UNITS.length || !states.every((state) => /^[a-z-]+$/.test(state)))
    return unmeasured("systemctl is-active gave an answer of an unknown form");
  return UNITS.some((unit, index) => unit.startsWith(`${daemon}.`) && states[index] === "active");
}

const LONGHORN = { severity: "warning", decides: "longhorn" } as const;

const iscsiMissing = nodeProbe({
  ...LONGHORN,
  id: "node/iscsi-missing",
  code: "PF-404",
  summary: "A node has no iSCSI initiator, or it is not running.",
  why: "Longhorn attaches every volume over iSCSI, so storage falls back to local-path.",
  remedy: "Install open-iscsi or iscsi-initiator-utils, and start iscsid.",
  test({ cluster, machine }) {
    if (!cluster.wantsLonghorn) return false;
    return machine.lacksTools(["iscsiadm"]).length > 0
      ? "it has no iscsiadm"
      : !isActive(machine, "iscsid") && "iscsid is not active";
  },
});

const nfsClientMissing = nodeProbe({
  ...LONGHORN,
  id: "node/nfs-client-missing",
  code: "PF-405",
  summary: "A node cannot mount NFS.",
  why: "Longhorn needs that for shared volumes and backups, so storage falls back to local-path. With the nfs driver it is an error.",
  remedy: "Install nfs-common or nfs-utils.",
  test({ cluster, machine }) {
    if (!cluster.wantsLonghorn && cluster.spec.storage?.driver !== "nfs") return false;
    const lacksTool = machine.lacksTools(["mount.nfs", "mount.nfs4"]).length === 2;
    const missing = lacksTool ? "mount.nfs" : machine.lacksModules(["nfs"]).length > 0 && "nfs module";
    return missing && { message: `it has no ${missing}`, severity: cluster.wantsLonghorn ? "warning" : "error" };
  },
});

const multipathActive = nodeProbe({
  ...LONGHORN,
  id: "node/multipath-active",
  code: "PF-406",
  summary: "A node runs multipathd with no blacklist.",
  why: "It seizes Longhorn's block devices, so storage falls back to local-path.",
  remedy: "Blacklist them in /etc/multipath.conf, or stop multipathd.",
  test: ({ cluster, machine }) =>
    cluster.wantsLonghorn &&
    isActive(machine, "multipathd") &&
    machine.text("multipath blacklists") === "" &&
    "multipathd is active and has no blacklist",
});

const longhornFilesystem = nodeProbe({
  ...LONGHORN,
  id: "node/longhorn-filesystem",
  summary: "Longhorn's data path is on neither ext4 nor xfs.",
  why: "Its replicas are sparse files that need extents, so storage falls back to local-path.",
  remedy: "Point storage.longhorn.dataPath at an ext4 or xfs filesystem.",
  test({ cluster, machine }) {
    if (!cluster.wantsLonghorn) return false;
    const { type } = machine.mountOf(cluster.longhornPath);
    return type !== "ext4" && type !== "xfs" && `${quote(cluster.longhornPath)} is on ${type}`;
  },
});

const longhornToolMissing = nodeProbe({
  id: "node/longhorn-tool-missing",
  severity: "warning",
  summary: "A node lacks a program or module that Longhorn calls.",
  why: "Some volumes, such as encrypted ones, would not attach there.",
  remedy: "Install what the message names.",
  test({ cluster, machine }) {
    if (!cluster.wantsLonghorn) return false;
    const missing = [
      ...machine.lacksTools(TOOLS.longhorn),
      ...machine.lacksModules(MODULES.longhorn).map((name) => `module ${name}`),
    ];
    return missing.length > 0 && `it has no ${listOf(missing, "or")}`;
  },
});

export const STORAGE_PROBES: readonly NodeProbe[] = [
  iscsiMissing,
  nfsClientMissing,
  multipathActive,
  longhornFilesystem,
  longhornToolMissing,
];
