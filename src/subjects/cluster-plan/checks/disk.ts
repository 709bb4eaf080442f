import { formatNumber, listOf } from "../../../core/words.js";
import { DATA_FOLDER } from "../facts.js";
import type { Machine } from "../machine.js";
import { nodeProbe } from "../probe.js";
import type { NodeProbe } from "../probe.js";

const onRoot = nodeProbe({
  id: "node/data-dir-on-root",
  code: "PF-401",
  severity: "warning",
  summary: "/var/lib/rancher is not a mount of its own.",
  why: "Images and etcd can then fill the disk that the system needs.",
  remedy: "Mount a disk at /var/lib/rancher.",
  test({ machine }) {
    const { point } = machine.mountOf(DATA_FOLDER);
    // A link may lead to a mount elsewhere.
    const isOwn = point === machine.text(`nearest ${DATA_FOLDER}`) && !["/", "/var", "/var/lib"].includes(point);
    return !isOwn && `${DATA_FOLDER} shares the filesystem at ${point}`;
  },
});

function usage(machine: Machine, reading: string): { total: number; free: number } {
  const [total, free] = machine.match(reading, /\s(\d+|-)\s+(?:-?\d+|-)\s+(-?\d+|-)\s+(?:\d+%|-)\s+\//).map(Number);
  return { total: total || 0, free: free || 0 };
}

const freeGib = (machine: Machine): number => usage(machine, "data blocks").free / 2 ** 20;
const describeFree = (machine: Machine): string =>
  `${DATA_FOLDER} has ${Math.floor(freeGib(machine) * 10) / 10} GiB free`;

const LEAST_GIB = 20;
const AMPLE_GIB = 50;

const insufficient = nodeProbe({
  id: "node/disk-insufficient",
  code: "PF-402",
  severity: "error",
  summary: "A node has less than 20 GiB free for /var/lib/rancher.",
  why: "The images of the install alone would fill it.",
  remedy: "Free some space, or mount a larger disk there.",
  test: ({ machine }) => freeGib(machine) < LEAST_GIB && describeFree(machine),
});

const tight = nodeProbe({
  id: "node/disk-tight",
  code: "PF-402",
  severity: "warning",
  summary: "A node has less than 50 GiB free for /var/lib/rancher.",
  why: "That is enough to install, but leaves little for workloads.",
  remedy: "Free some space, or mount a larger disk there.",
  test: ({ machine }) => freeGib(machine) >= LEAST_GIB && freeGib(machine) < AMPLE_GIB && describeFree(machine),
});

const nearEviction = nodeProbe({
  id: "node/disk-near-eviction",
  severity: "warning",
  summary: "Less than 15% of a node's data filesystem is free.",
  why: "That is where the kubelet starts to delete images and evict pods.",
  remedy: "Free some space.",
  test({ machine }) {
    const { total, free } = usage(machine, "data blocks");
    return free < total * 0.15 && `${Math.floor((100 * free) / total)}% of the filesystem of ${DATA_FOLDER} is free`;
  },
});

const inodesLow = nodeProbe({
  id: "node/inodes-low",
  code: "PF-403",
  severity: "warning",
  summary: "A node has fewer than 200,000 inodes free for /var/lib/rancher.",
  why: "Unpacked images are very many small files.",
  remedy: "Make the filesystem with more inodes.",
  test({ machine }) {
    const { total, free } = usage(machine, "data inodes");
    // Some filesystems make inodes as they go, and count none.
    return total > 0 && free < 200_000 && `${DATA_FOLDER} has ${formatNumber(free)} inodes free`;
  },
});

const filesystemUnsuitable = nodeProbe({
  id: "node/filesystem-unsuitable",
  code: "PF-407",
  severity: "error",
  summary: "/var/lib/rancher is on a filesystem that containerd cannot use.",
  why: "Overlay mounts fail on overlay and on xfs with ftype=0, and tmpfs loses etcd at a reboot. An untried type is a warning.",
  remedy: "Put it on ext4, or on xfs made with ftype=1.",
  test({ machine }) {
    const { type } = machine.mountOf(DATA_FOLDER);
    const message = `${DATA_FOLDER} is on ${type}`;
    if (type === "overlay" || type === "tmpfs") return message;
    if (type !== "xfs") return type !== "ext3" && type !== "ext4" && { message, severity: "warning" };
    if (machine.optional("data xfs_info") === undefined)
      return { message: `${message}, and without xfs_info its ftype is unknown`, severity: "warning" };
    return machine.match("data xfs_info", /ftype=(\d)/)[0] === "0" && `${message} with ftype=0`;
  },
});

const dataFolderUnusable = nodeProbe({
  id: "node/data-dir-unusable",
  severity: "warning",
  summary: "/var/lib/rancher is a symbolic link, or not everyone may pass through it.",
  why: "Mounts below a link go astray, and components that do not run as root cannot reach their files.",
  remedy: "Use a bind mount instead of a link, and chmod a+x the folder and its parents.",
  test({ machine }) {
    const entries = [...machine.text("data modes").matchAll(/^([dl-])(\S{9})[^/]* (\/\S*)/gm)];
    const faults = entries.flatMap(([, type, mode = "", path]) => {
      if (type === "l") return path === DATA_FOLDER ? [`${path} is a symbolic link`] : [];
      return /^(?:..[xst]){3}$/.test(mode) ? [] : [`${path} has mode ${mode}`];
    });
    return listOf(faults);
  },
});

export const DISK_PROBES: readonly NodeProbe[] = [
  onRoot,
  insufficient,
  tight,
  nearEviction,
  inodesLow,
  filesystemUnsuitable,
  dataFolderUnusable,
];
