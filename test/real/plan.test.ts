import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { hostname, release } from "node:os";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { KERNEL } from "../../scripts/lab-nodes.mjs";
import { BARE_NODE, isRoot, labProblem, PORT, startLab, SUDOER } from "../../scripts/lab.mjs";
import { CLI, holdshort, ROOT } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { EXAMPLE, EXAMPLE_FACTS, site } from "../support/site.js";

const NO_BTF = { "sys/kernel/btf/vmlinux": null };
const [GOOD, OTHER, UNFIT, NO_ISCSI, OLD, SKEWED, STALLED, CUT, MESSY, ABSENT] = [
  11, 12, 13, 14, 15, 16, 17, 18, 19, 99,
];
const realDate = execFileSync("sh", ["-c", "realpath $(command -v date)"], { encoding: "utf8" }).trim();
const NODES = {
  [GOOD]: {},
  [OTHER]: {},
  [UNFIT]: NO_BTF,
  [NO_ISCSI]: { "bin/iscsiadm": null },
  [OLD]: {
    ...NO_BTF,
    "etc/os-release": 'ID="rocky"\nVERSION_ID="8.4"',
    "proc/sys/kernel/osrelease": "4.18.0-305.el8.x86_64",
    "sys/fs/cgroup/cgroup.controllers": null,
  },
  [SKEWED]: { "bin/date": `exec ${realDate} -d '+5 seconds' "$@"` },
  [STALLED]: { "bin/nproc": "sleep 15" },
  [CUT]: { "bin/nproc": "kill -KILL $PPID" },
  [MESSY]: {
    "etc/rancher/rke2/config.yaml": "token: hunter2",
    "etc/multipath/conf.d/a.conf": "blacklist_exceptions {\n}",
    "proc/net/tcp": "   0: 00000000:192B 00000000:0000 0A 0\n   1: 00000000:094B 0100007F:0400 01 0",
    "srv/rke2/install.sh": "",
    [`modules/${KERNEL}/modules.dep`]: "kernel/fs/nfs/nfsv4.ko:",
    "bin/systemctl": String.raw`[ "$1" = --version ] && echo systemd 255 || printf 'active\nactive\nactive\nactive\n'`,
    "bin/iptables-save": "echo '-A KUBE-SERVICES -j RETURN'",
  },
};
const hostOf = (number) => `192.0.2.${number}`;
const idsIn = (text) =>
  [...new Set(text.match(/(?<=\[)\w+\/[\w-]+(?=\]$)/gm))].toSorted((a: string, b: string) => a.localeCompare(b));
const problem = labProblem();

describe.skipIf(problem)(`plan over ssh${problem ? ` (${problem})` : ""}`, () => {
  let lab;
  beforeAll(async () => void (lab = await startLab(NODES)));
  afterAll(() => lab?.stop());

  function commandFor(
    numbers,
    { change = (_) => {}, flags = [], files = {}, env = {}, sshConfig = (text) => text } = {},
  ) {
    const [server, ...agents] = numbers.map(hostOf);
    const draft = site({ servers: [server], agents });
    // The bare node's user is whoever runs the tests.
    if (!isRoot) for (const node of [draft.first, ...draft.topology.agents]) node.ssh = { become: false };
    change(draft);
    const cwd = scratch({
      "cluster.yaml": JSON.stringify(draft.spec, null, 1),
      ssh_config: sshConfig(readFileSync(lab.sshConfig, "utf8")),
      ...files,
    });
    const [program, ...args] = [
      ...lab.enter,
      process.execPath,
      CLI,
      "plan",
      "--ssh-config",
      "ssh_config",
      "-o",
      "json",
      ...flags,
    ];
    return { program, args, options: { cwd, env: { ...process.env, ...env } } };
  }

  function run(numbers, settings?) {
    const { program, args, options } = commandFor(numbers, settings);
    const { status, stdout, stderr } = spawnSync(program, args, { ...options, encoding: "utf8" });
    return {
      status,
      stdout,
      stderr,
      cwd: options.cwd,
      plan: stdout ? JSON.parse(stdout) : undefined,
      ids: idsIn(stderr),
    };
  }
  const factsOf = ({ cwd }, number) => JSON.parse(readFileSync(`${cwd}/facts`, "utf8")).nodes[hostOf(number)];
  const SAVE = ["--save-facts", "facts"];

  test("healthy nodes give a clean plan, and their saved facts give the same bytes", () => {
    const live = run([GOOD, OTHER], { flags: SAVE });
    expect([live.status, live.ids, live.plan.actual, live.plan.nodes]).toEqual([
      0,
      [],
      live.plan.requested,
      [hostOf(GOOD), hostOf(OTHER)],
    ]);
    expect(live.stderr).not.toContain("could not be measured");
    expect(statSync(`${live.cwd}/facts`).mode & 0o777).toBe(0o600);
    expect(holdshort(["plan", "--facts", "facts", "-o", "json"], { cwd: live.cwd })).toMatchObject({
      status: 0,
      stdout: live.stdout,
    });
  });

  test("an unfit agent is left out", () => {
    expect(run([GOOD, UNFIT])).toMatchObject({
      status: 0,
      plan: { excluded: [{ node: hostOf(UNFIT), triggeredBy: ["PF-202"] }], nodes: [hostOf(GOOD)] },
    });
  });

  test.each([
    ["auto", 0],
    ["confirm", 0],
    ["forbid", 1],
  ])("an unfit server downgrades the dataplane; under %s, approval gives exit %i", (policy, approved) => {
    const change = (s) => (s.dataplane.downgradePolicy = policy);
    const plan = {
      actual: { dataplane: "canal-traefik" },
      downgrades: [{ code: "DG-001", triggeredBy: ["PF-202"] }, { code: "DG-002" }],
    };
    expect(run([UNFIT, GOOD], { change })).toMatchObject({ status: 1, plan });
    expect(run([UNFIT, GOOD], { change, flags: ["--approve"] })).toMatchObject({ status: approved, plan });
  });

  test("a node without iSCSI downgrades the storage", () => {
    expect(run([GOOD, NO_ISCSI]).plan.downgrades).toMatchObject([
      { code: "DG-020", triggeredBy: ["PF-404"], nodes: [hostOf(NO_ISCSI)] },
    ]);
  });

  test("cgroup v1 blocks the install", () => {
    expect(run([GOOD, OLD])).toMatchObject({
      status: 1,
      stdout: "",
      ids: expect.arrayContaining(["node/cgroup-v1", "node/kernel-too-old-for-cilium"]),
    });
  });

  test("the script finds what an earlier cluster left, and takes no secret along", () => {
    const result = run([MESSY], { change: (s) => (s.kubernetes.artifactPath = "/srv/rke2"), flags: SAVE });
    expect(result.ids).toEqual(
      [
        "artifacts-incomplete",
        "kubernetes-present",
        "longhorn-tool-missing",
        "multipath-active",
        "nfs-client-missing",
        "packet-filter-leftover",
        "port-in-use",
      ].map((name) => `node/${name}`),
    );
    expect(result.stderr).toContain("listens on 6443 (PF-803)");
    expect(readFileSync(`${result.cwd}/facts`, "utf8")).not.toContain("hunter2");
  });

  test("a clock that stays five seconds ahead blocks", () => {
    expect(run([GOOD, SKEWED])).toMatchObject({
      status: 1,
      ids: ["node/clock-skew"],
      stderr: expect.stringMatching(/Measuring again[^]*16 is [45]\.\d s ahead/),
    });
  });

  test.each([
    [
      "refuses the connection",
      OTHER,
      { change: (s) => (s.topology.agents[0].ssh = { port: PORT + 1 }) },
      "Connection refused",
    ],
    ["refuses the key", ABSENT, {}, "Permission denied"],
    ["dies midway", CUT, {}, "exited with status"],
    ["stalls", STALLED, { flags: ["--timeout", "4s"] }, "time limit"],
    [
      "has a key that is not there",
      OTHER,
      { change: (s) => (s.topology.agents[0].ssh = { privateKey: "env://UNSET" }) },
      "UNSET is not set",
    ],
  ])("a node that %s leaves no plan", (_, number, settings, reason) => {
    expect(run([GOOD, number], settings)).toMatchObject({
      status: 2,
      stdout: "",
      ids: ["node/unreachable"],
      stderr: expect.stringContaining(reason),
    });
  });

  test.each([
    ["changed", () => `[127.0.0.*]:${PORT} ${readFileSync(`${lab.folder}/key.pub`, "utf8")}`, "has changed"],
    ["unknown", () => "", "host key is known"],
  ])("a %s host key is refused whatever the config says, and is never recorded", (_, knownHosts, reason) => {
    const settings = {
      files: { known: knownHosts() },
      sshConfig: (text) => `UserKnownHostsFile known\nStrictHostKeyChecking no\n${text}`,
    };
    expect(run([GOOD], settings)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(`could not be asked.*${reason}`),
    });
    const insecure = run([GOOD], { ...settings, flags: ["--insecure-host-key"] });
    expect([insecure.status, readFileSync(`${insecure.cwd}/known`, "utf8")]).toEqual([0, knownHosts()]);
  });

  test.for([
    ["-o", "text=", "included"],
    ["-o", "text=", "known hosts"],
    ["-o", "text=", `key-${hostOf(GOOD)}`],
    ["--save-facts", "", "bastion-key"],
    ["--save-facts", "", "unrelated"],
  ])("%s %s%s replaces no file that ssh finds by itself", ([flag, format, name]: any) => {
    const names = ["included", "known hosts", `key-${hostOf(GOOD)}`, "bastion-key", "unrelated"];
    const home = scratch(Object.fromEntries(names.map((one) => [one, "# mine\n"])));
    const own = `Include "${home}/included"
      GlobalKnownHostsFile /nonexistent "${home}/known hosts"
      IdentityFile "${home}/key-%n"
      Host ${hostOf(OTHER)}
      IdentityFile "${home}/bastion-key"
      Host *\n`;
    const { status } = run([GOOD], {
      sshConfig: (text) => own + text,
      change: (s) => (s.first.ssh = { ...s.first.ssh, bastion: `${hostOf(OTHER)}:${PORT}` }),
      flags: [flag, `${format}${home}/${name}`],
    });
    const isIntact = readFileSync(`${home}/${name}`, "utf8") === "# mine\n";
    expect([status, isIntact]).toEqual(name === "unrelated" ? [0, false] : [2, true]);
  });

  const withoutKey = (text) => text.replace(/IdentityFile .*/, "IdentityFile none");

  test("a key from the document, without its last line end, also opens the bastion", () => {
    const settings = (bastion) => ({
      sshConfig: withoutKey,
      env: { NODE_KEY: readFileSync(`${lab.folder}/key`, "utf8").trim() },
      change: (s) => (s.first.ssh = { privateKey: "env://NODE_KEY", bastion }),
    });
    expect(run([GOOD], settings(`${hostOf(OTHER)}:${PORT}`)).status).toBe(0);
    expect(run([GOOD], settings(`${hostOf(OTHER)}:${PORT + 1}`)).status).toBe(2);
  });

  test("the user comes from the config, also from its Match final, and is root only where that names none", () => {
    const withoutUser = (text) => text.replace(/^ {2}User .*\n/m, "");
    const loginWith = (lines) =>
      run([GOOD], { sshConfig: (text) => withoutUser(text).replace("Host *", `${lines}\nHost *`) });
    expect(loginWith("Match final all\n  User stranger").stderr).toContain("stranger@127.0.0.11: Permission denied");
    // Only a second pass, which this config does not ask for, would match the HostName.
    const plain = loginWith("Host 127.0.0.11\n  Port 1");
    expect(plain.stderr).toMatch(isRoot ? /^go: /m : /root@127.0.0.11: Permission denied/);
  });

  test("Ctrl-C leaves no key and no ssh behind", async () => {
    const tmp = scratch();
    const { program, args, options } = commandFor([STALLED], {
      env: { TMPDIR: tmp },
      change: (s) => (s.first.ssh = { privateKey: `file://${lab.folder}/key` }),
    });
    const child = spawn(program, args, { ...options, stdio: "ignore" });
    const running = () => execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).includes(tmp);
    await vi.waitUntil(running, 20_000);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
    await vi.waitUntil(() => !running(), 5000);
    expect(readdirSync(tmp)).toEqual([]);
  });

  test("on this machine as it is, the script says the same over ssh as locally, and no probe crashes", () => {
    const [remote, local] = [false, true].map((isLocal) =>
      run([BARE_NODE], { change: (s) => (s.first.local = isLocal), flags: SAVE }),
    );
    const { readings, clock } = factsOf(remote, BARE_NODE);
    expect([readings["kernel release"], readings["uname -nm"].split(" ")[0]]).toEqual([release(), hostname()]);
    for (const name of ["os-release", "cpu flags", "modules", "/proc/filesystems"])
      expect(factsOf(local, BARE_NODE).readings[name]).toEqual(readings[name]);
    expect(Math.abs(clock.offset)).toBeLessThanOrEqual(clock.uncertainty + 0.002);
    expect(remote.stderr).not.toMatch(/crashed|unknown form/);
  });

  describe.runIf(isRoot)("as a user who needs a password for sudo", () => {
    const login = (ssh, settings = {}) =>
      run([BARE_NODE], {
        change: (s) => (s.first.ssh = { user: SUDOER.name, ...ssh }),
        flags: SAVE,
        env: { GOOD: SUDOER.password, BAD: "hunter2" },
        ...settings,
      });
    const asRoot = {
      change: (s) => [
        (s.first.ssh = { user: SUDOER.name, password: "env://GOOD" }),
        (s.kubernetes.artifactPath = scratch({ "install.sh": "" })),
      ],
    };
    const listing = (result) =>
      Object.entries(factsOf(result, BARE_NODE).readings).find(([name]) => name.includes("holdshort test-"))[1];

    test("the password logs in and opens sudo", () => {
      const result = login({}, { ...asRoot, sshConfig: withoutKey });
      expect(listing(result)).toBe("install.sh");
      expect(result.stderr + readFileSync(`${result.cwd}/facts`, "utf8")).not.toContain("$ecret");
    });

    test("without sudo, what may not be read is not taken for absent", () => {
      const change = (s) => [
        (s.first.ssh = { user: SUDOER.name, become: false }),
        (s.kubernetes.artifactPath = `${scratch({ "a/b": "" })}/a`),
      ];
      const result = login({}, { change });
      expect(listing(result)).toMatchObject({ status: 1 });
      expect(result.stderr).toMatch(/PF-709 could not be measured.*Permission denied/);
    });

    test.each([
      [{}, "a password is required"],
      [{ becomePassword: "env://BAD" }, "1 incorrect password attempt"],
    ])("sudo refuses %j", (ssh, reason) => {
      const { status, stderr } = login(ssh);
      expect([status, stderr.includes(reason), stderr.includes("hunter2")]).toEqual([2, true, false]);
    });
  });
});

test("conftest runs the shipped rules and their tests, and reads the plan", () => {
  const conftest = (args, input?) =>
    spawnSync("conftest", [...args, "--no-color"], { cwd: ROOT, input, encoding: "utf8" });
  expect(conftest(["verify"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/(\d\d) tests, \1 passed/) });
  const { stdout: plan } = holdshort(["plan", "-f", EXAMPLE, "--facts", EXAMPLE_FACTS, "-o", "json"]);
  expect(conftest(["test", "-"], plan)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("2 warnings, 0 failures"),
  });
  expect(conftest(["test", "-"], plan.replace('"to": "local-path"', '"to": "nfs"')).status).toBe(1);
});
