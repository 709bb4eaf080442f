import { nodeProbe } from "../probe.js";
import type { NodeProbe } from "../probe.js";

// These never fail. They put on record what a node was when it was judged.

const ON_RECORD = { severity: "info", why: "It is kept for the record.", remedy: "Nothing needs to be done." } as const;

export const INVENTORY_PROBES: readonly NodeProbe[] = [
  nodeProbe({
    ...ON_RECORD,
    id: "node/kernel-version",
    code: "PF-103",
    summary: "A node's kernel release.",
    test: ({ machine }) => `its kernel is ${machine.text("kernel release")}`,
  }),
  nodeProbe({
    ...ON_RECORD,
    id: "node/machine-uuid",
    code: "PF-109",
    summary: "A node's product UUID.",
    test({ machine }) {
      const uuid = machine.optional("/sys/class/dmi/id/product_uuid");
      return uuid && `its product UUID is ${uuid.toLowerCase()}`;
    },
  }),
  nodeProbe({
    ...ON_RECORD,
    id: "node/lsm-stack",
    code: "PF-206",
    summary: "A node's security modules.",
    test({ machine }) {
      const modules = machine.optional("/sys/kernel/security/lsm");
      return modules && `its security modules are ${modules}`;
    },
  }),
  nodeProbe({
    ...ON_RECORD,
    id: "node/apparmor",
    code: "PF-303",
    summary: "Whether a node has AppArmor on.",
    test({ machine }) {
      const answer = machine.optional("aa-enabled", 1, 2);
      return answer && `AppArmor is ${answer.startsWith("Yes") ? "on" : "off"}`;
    },
  }),
];
