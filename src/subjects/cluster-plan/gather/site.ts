import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import { errorMessage, LookupError } from "../../../core/errors.js";
import { TemporaryFolder } from "../../../host/temporary.js";
import { listFolder } from "../../../input/files.js";
import { compareClocks } from "../checks/clocks.js";
import type { DeclaredCluster, DeclaredNode } from "../document/cluster.js";
import { parseReference } from "../document/references.js";
import type { NodeFacts, NodeReading, Readings, SiteFacts } from "../facts.js";
import type { ProbeGroup } from "../groups.js";
import { activeQuestionsFor } from "./active-questions.js";
import { askEndpoints, askVip } from "./endpoints.js";
import { askNode, readClock } from "./node.js";
import { askPeers } from "./peers.js";
import { questionsFor } from "./questions.js";
import { besideDocument, resolveReference } from "./resolve.js";
import { NodeSession } from "./session.js";
import { noteSshFiles } from "./ssh-files.js";
import { makesFinalPass, launchFor, privilegeOf } from "./ssh.js";

export interface GatherOptions {
  /** The path and text of a config file for ssh. */
  sshConfig?: { path: string; text: string };
  insecureHostKey: boolean;
  parallel: number;
  timeoutSeconds: number;
  skipProbes: readonly ProbeGroup[];
  onProgress?: (done: number, total: number) => void;
  onLog?: (text: string) => void;
}

const SECONDS_TO_SETTLE = 20;

interface Reached {
  declared: DeclaredNode;
  facts: NodeFacts;
  session: NodeSession;
}

/** Asks every node and endpoint. A node that cannot be asked is part of the result, and stops no other. */
export async function gatherSite(cluster: DeclaredCluster, options: GatherOptions): Promise<SiteFacts> {
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(options.timeoutSeconds * 1000), 2 ** 31 - 1));
  setMaxListeners(0, deadline);
  const skipped = options.skipProbes.filter((group) => group !== "certificates");
  const asksEndpoints = !skipped.includes("endpoints");
  const endpoints = asksEndpoints ? askEndpoints(cluster) : undefined;
  // Only the nodes can say whether the VIP is theirs, so there is no point in trying it before one has answered.
  const vip: { asking?: Promise<Readings> } = {};
  const nodes = await askNodes(cluster, options, deadline, () => {
    if (asksEndpoints) vip.asking ??= askVip(cluster);
  });
  return { nodes, operator: { ...askOperator(cluster), ...(await endpoints), ...(await vip.asking) }, skipped };
}

async function askNodes(
  cluster: DeclaredCluster,
  options: GatherOptions,
  deadline: AbortSignal,
  onReached: () => void,
): Promise<SiteFacts["nodes"]> {
  const { sshConfig, insecureHostKey, parallel, skipProbes, onProgress } = options;
  const folder = new TemporaryFolder();
  const questions = questionsFor(cluster);
  const reached: Reached[] = [];
  try {
    // A copy, since ssh asks stricter permissions of an included file than of one that -F names.
    const configFile = sshConfig && folder.write("given", sshConfig.text);
    const given = { configFile, insecureHostKey, folder };
    const settings = { ...given, hasFinalPass: await makesFinalPass(cluster, given, deadline) };
    await noteSshFiles(cluster, settings, deadline);
    const visit = async (declared: DeclaredNode): Promise<SiteFacts["nodes"][string]> => {
      try {
        const own = [...questions, ...activeQuestionsFor(cluster, declared, skipProbes)];
        const session = new NodeSession(launchFor(cluster, declared, settings), deadline);
        const facts = await session.use(async (shell) => askNode(shell, own, privilegeOf(cluster, declared)));
        reached.push({ declared, facts, session });
        onReached();
        return facts;
      } catch (error) {
        if (!(error instanceof LookupError)) throw error;
        return { unreachable: configFile ? error.message.replaceAll(configFile, () => sshConfig.path) : error.message };
      }
    };

    let done = 0;
    const answers = await pLimit(parallel).map(cluster.nodes, async (node) => {
      const facts = await visit(node);
      onProgress?.(++done, cluster.nodes.length);
      return [node.host, facts] as const;
    });
    await readClocksAgain(reached, options, deadline);
    if (!skipProbes.includes("peers"))
      await askPeers(reached.map(({ facts, ...node }) => ({ ...node, readings: facts.readings })));
    return Object.fromEntries(answers);
  } finally {
    await Promise.all(reached.map(({ session }) => session.close()));
    folder.remove();
  }
}

async function readClocksAgain(nodes: readonly Reached[], options: GatherOptions, signal: AbortSignal): Promise<void> {
  if (compareClocks(nodes.flatMap(({ facts }) => facts.clock ?? [])).state !== "apart") return;
  options.onLog?.(
    `The nodes' clocks disagree. Measuring again in ${SECONDS_TO_SETTLE} s, to see whether they converge.\n`,
  );
  await setTimeout(SECONDS_TO_SETTLE * 1000, undefined, { signal }).catch(() => {});
  await pLimit(options.parallel).map(nodes, async ({ facts, session }) => {
    facts.clockLater = await session.use(readClock).catch((error: unknown) => {
      if (!(error instanceof LookupError)) throw error;
      return undefined;
    });
  });
}

function askOperator(cluster: DeclaredCluster): Readings {
  const { pki, registry } = cluster.spec;
  const [token, charts] = [pki?.mode === "acme-dns01" ? pki.acme?.apiToken : undefined, registry?.chartDir];
  const readings: Readings = {};
  if (charts)
    readings[`ls ${charts}`] = tryReading(() =>
      listFolder(besideDocument(cluster, charts))
        .map(({ name }) => name)
        .join("\n"),
    );
  // Only that it resolves is kept.
  if (token && ["env", "file"].includes(parseReference(token)?.scheme ?? ""))
    readings[`resolves ${token}`] = tryReading(() => resolveReference(cluster, "pki.acme.apiToken", token).slice(0, 0));
  return readings;
}

function tryReading(read: () => string): NodeReading {
  try {
    return read();
  } catch (error) {
    return { status: 1, text: errorMessage(error) };
  }
}
