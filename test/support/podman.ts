import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
const which = (program) => realpathSync(run("sh", "-c", 'command -v "$1"', "sh", program).trim());

/** The variables that give podman a store of its own, and limits that need no special rights. */
export function podmanEnvironment(folder) {
  const files = {
    CONTAINERS_CONF: `[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n[engine]\nruntime = "runc"\ntmp_dir = "${folder}/podman"\nevents_logger = "none"\ncgroup_manager = "cgroupfs"\n`,
    CONTAINERS_STORAGE_CONF: `[storage]\ndriver = "vfs"\ngraphroot = "${folder}/store"\nrunroot = "${folder}/run"\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return Object.fromEntries(Object.keys(files).map((name) => [name, join(folder, name)]));
}

/** Pushes an invocation image of busybox and `app`, which runs as a user without rights, and leaves no local copy. */
export function pushInstaller(folder, image, app, { hasKubectl = false } = {}) {
  const root = mkdtempSync(join(folder, "image-"));
  const place = (path) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  copyFileSync(which("busybox"), place("bin/busybox"));
  for (const applet of run("busybox", "--list")
    .split("\n")
    .filter((name) => name && name !== "busybox"))
    symlinkSync("busybox", place(`bin/${applet}`));
  for (const [name, text] of Object.entries(app)) writeFileSync(place(`cnab/app/${name}`), text, { mode: 0o755 });
  for (const path of ["tmp", "cnab/app/outputs"]) {
    mkdirSync(place(path));
    chmodSync(place(path), 0o777);
  }
  chmodSync(root, 0o755);
  if (hasKubectl) {
    const kubectl = which("kubectl");
    copyFileSync(kubectl, place("bin/kubectl"));
    // It needs no library, but still names a loader.
    const [loader] = /\/lib\w*\/ld-linux[\w.-]+/.exec(readFileSync(kubectl).toString("latin1", 0, 8192)) ?? [];
    if (loader) copyFileSync(loader, place(loader));
  }
  run("tar", "-C", root, "-cf", `${root}.tar`, ".");
  run("podman", "import", "--change", "USER 65532", "--change", "ENV PATH=/bin", `${root}.tar`, image);
  run("podman", "push", "--tls-verify=false", "--digestfile", `${root}.digest`, image);
  run("podman", "rmi", image);
  return { image, contentDigest: readFileSync(`${root}.digest`, "utf8") };
}
