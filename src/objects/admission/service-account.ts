import { isMap, listAt, stringAt, valueAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import type { AdmissionPolicy, Answer } from "./policy.js";
import type { Review } from "./review.js";
import { GENERATED_SUFFIX } from "./workloads.js";

// The server gives each new Pod a service account, and mounts its token unless the Pod or the account says not to.

const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_NAME = `kube-api-access-${GENERATED_SUFFIX}`;
const TOKEN_VOLUME: ValueMap = {
  name: TOKEN_NAME,
  projected: {
    defaultMode: 0o644,
    sources: [
      { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
      { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
      {
        downwardAPI: {
          items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }],
        },
      },
    ],
  },
};

const DEPENDS_ON_TOKEN: Answer = {
  sort: "unknown",
  reason: "depends on whether the Pod's service account has its token mounted",
  remedy: "Set automountServiceAccountToken in the Pod.",
};

const lacksToken = (container: Value): boolean =>
  !listAt(container, "volumeMounts").some((mount) => stringAt(mount, "mountPath") === TOKEN_PATH);

function withToken(spec: ValueMap): ValueMap {
  const lists = ["initContainers", "containers"].filter((list) => listAt(spec, list).some(lacksToken));
  if (lists.length === 0) return spec;
  const mount = { name: TOKEN_NAME, mountPath: TOKEN_PATH, readOnly: true };
  const mounted = (container: Value): Value =>
    isMap(container) && lacksToken(container)
      ? { ...container, volumeMounts: [...listAt(container, "volumeMounts"), mount] }
      : container;
  return {
    ...spec,
    ...Object.fromEntries(lists.map((list) => [list, listAt(spec, list).map(mounted)])),
    volumes: [...listAt(spec, "volumes"), TOKEN_VOLUME],
  };
}

/** Asks a policy. A new Pod that leaves its token to the account is shown both with it and without it. */
export function askWithAccount(policy: AdmissionPolicy, review: Review): Answer[] {
  const { operation, type, object } = review;
  if (operation !== "CREATE" || type.kind !== "Pod" || type.apiVersion !== "v1" || !isMap(object?.spec))
    return policy.ask(review);
  const spec = { serviceAccountName: "default", serviceAccount: "default", ...object.spec };
  const ask = (shown: ValueMap): Answer[] => policy.ask({ ...review, object: { ...object, spec: shown } });
  const mounts = valueAt(spec, "automountServiceAccountToken");
  if (mounts !== undefined) return ask(mounts ? withToken(spec) : spec);

  const without = ask(spec);
  if (without.some(({ sort }) => sort === "failed")) return without;
  const mounted = ask(withToken(spec));
  const [isDenied, isDeniedWithToken] = [without, mounted].map((all) => all.some(({ sort }) => sort === "denied"));
  if (mounted.some(({ sort }) => sort === "failed")) return mounted;
  if (isDenied !== isDeniedWithToken) return [DEPENDS_ON_TOKEN];
  return without.length > 0 ? without : mounted;
}
