import { CRD, CSV } from "../../../../../test/support/bundle.js";
import { describeCheck } from "../../../../../test/support/repo.js";

describeCheck("catalog/network-policy", {
  fires: [
    [(r) => r.b.add("networking.k8s.io/v1", "NetworkPolicy"), "NetworkPolicy extra", "kind"],
    [
      (r) => r.b.edit(CRD, (text) => `${text}---\n{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}`),
      "NetworkPolicy",
      "kind",
    ],
  ],
  silent: [(r) => r.b.add("projectcalico.org/v3", "NetworkPolicy", { sign: "=" })],
});

const move = (r, name) => [(r.b.files[name] = r.b.csv), delete r.b.files[CSV]];

describeCheck("catalog/csv-unreadable", {
  fires: [
    [(r) => move(r, "manifests/beacon.yaml"), "no file named", ""],
    [(r) => r.b.edit(CSV, (text) => `${text}---\nkind: Role`), "more than one document", ""],
  ],
  silent: [
    (r) => move(r, "manifests/b.clusterserviceversion.yml"),
    (r) => r.b.edit(CSV, (text) => `# licence\n---\n${text}`),
  ],
});
