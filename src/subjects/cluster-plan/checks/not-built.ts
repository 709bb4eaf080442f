import type { CheckInfo } from "../../../core/check.js";
import { readAddress } from "../../../schema/ip.js";
import type { Site } from "../probe.js";

// Malmok's probes that holdshort does not make. Where the document calls for one, the report says that it was left out.

export interface Gap {
  /** Completes "Not checked: …". */
  reason: string;
  applies: (site: Site) => boolean;
  /** By id: Malmok's code, and what completes "It is not checked whether …". */
  probes: Record<string, [code: string, question: string]>;
}

const hasRegistry = ({ cluster: { spec } }: Site): boolean =>
  spec.registry?.mode !== "embedded" &&
  Boolean(spec.registry?.systemDefaultRegistry ?? Object.keys(spec.registry?.mirrors ?? {})[0]);

const NO_TRAFFIC = "holdshort contacts nothing but the nodes";
const NO_CERTIFICATES = "holdshort does not read certificates";

export const GAPS: readonly Gap[] = [
  {
    reason: "holdshort loads nothing into a node's kernel",
    applies: ({ cluster }) => cluster.wantsCilium,
    probes: { "node/bpf-load-denied": ["PF-204", "a node's kernel would load an eBPF program"] },
  },
  {
    reason: "holdshort sends no traffic between nodes",
    applies: ({ cluster }) => cluster.nodes.length > 1,
    probes: {
      "node/peer-port-blocked": ["PF-601", "the nodes reach each other on RKE2's ports"],
      "node/peer-mtu-small": ["PF-602", "packets of 1,500 bytes pass between the nodes"],
    },
  },
  {
    reason: NO_TRAFFIC,
    applies: ({ cluster }) => !readAddress(cluster.spec.topology?.registrationAddress ?? ""),
    probes: { "node/registration-unresolved": ["PF-603", "the registration address resolves to the cluster"] },
  },
  {
    reason: NO_TRAFFIC,
    applies: ({ cluster }) => cluster.spec.topology?.vip?.provider === "kube-vip",
    probes: { "node/vip-in-use": ["PF-606", "another machine already answers on the VIP"] },
  },
  {
    reason: NO_TRAFFIC,
    applies: (site) => site.cluster.spec.network?.mode === "proxy" && hasRegistry(site),
    probes: { "node/proxy-connect-refused": ["PF-608", "the proxy lets a connection to the registry through"] },
  },
  {
    reason: NO_TRAFFIC,
    applies: hasRegistry,
    probes: {
      "node/registry-unreachable": ["PF-701", "the registry answers"],
      "node/registry-tls": ["PF-702", "the registry's certificate is trusted"],
      "node/registry-auth": ["PF-703", "the registry takes the credentials"],
    },
  },
  {
    reason: NO_TRAFFIC,
    applies: ({ cluster }) => cluster.usesAcme && !cluster.isAirgap,
    probes: { "node/acme-unusable": ["PF-708", "the ACME server answers"] },
  },
  {
    reason: NO_CERTIFICATES,
    applies: ({ cluster: { spec } }) => spec.pki?.mode === "private-ca" && !spec.pki.privateCA?.selfSign,
    probes: {
      "node/ca-intermediate-invalid": [
        "PF-704",
        "the intermediate CA chains to the root, is valid and matches its key",
      ],
      "node/ca-not-yet-valid": ["PF-705", "the CA's certificates are valid already"],
      "node/ca-root-key-present": ["PF-706", "the root CA's key was supplied by mistake"],
    },
  },
  {
    reason: "holdshort does not read an etcd datastore",
    applies: ({ nodes }) =>
      nodes.some(({ declared, facts }) => declared.role === "server" && Boolean(facts.readings["malmok files"])),
    probes: {
      "node/etcd-member-mismatch": ["PF-806", "an existing etcd member has the address that its node will advertise"],
    },
  },
  {
    reason: NO_CERTIFICATES,
    applies: ({ cluster }) =>
      cluster.fields("gateway.gateways.*.listeners.*.tls.source").some(({ value }) => value === "byo"),
    probes: {
      "node/cert-key-mismatch": ["PF-901", "a listener's key matches its certificate"],
      "node/cert-chain-incomplete": ["PF-902", "a listener's certificate chains to a root"],
      "node/cert-hostname-uncovered": ["PF-903", "a listener's certificate covers its hostname"],
      "node/cert-expired": ["PF-904", "a listener's certificate has expired"],
      "node/cert-expiring": ["PF-904", "a listener's certificate expires soon"],
      "node/cert-key-unsupported": ["PF-905", "a listener's key is of a supported type and size"],
      "node/cert-key-locked": ["PF-906", "the passphrase opens a listener's key"],
      "node/cert-root-key-present": ["PF-910", "a root's key is among a listener's files"],
      "node/cert-not-yet-valid": ["PF-911", "a listener's certificate is valid already"],
      "node/cert-duplicate-leaf": ["PF-912", "two certificates of a listener claim one name"],
    },
  },
];

export function checksOf({ reason, probes }: Gap): CheckInfo[] {
  return Object.entries(probes).map(([id, [code, question]]) => ({
    id,
    summary: `It is not checked whether ${question} (${code}).`,
    why: `This is a limit: ${reason}.`,
    remedy: "Check it by hand, or with Malmok's own preflight.",
  }));
}
