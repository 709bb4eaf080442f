import { UsageError } from "../../core/errors.js";
import type { ValueMap } from "../../core/value.js";
import { listOf, quote } from "../../core/words.js";
import { applies, KUSTOMIZATION, NAMESPACE, RENDER } from "./bundle.js";
import { kustomizationUnsupported } from "./checks/events.js";
import { MISSING, parametersIgnored } from "./checks/inputs.js";
import { stateOf } from "./installation/history.js";
import type { ActionRecord } from "./installation/record.js";
import { Kustomization } from "./manifest/last-mile.js";
import { Refusal } from "./refusal.js";
import { checkInjections } from "./runtime/invocation.js";
import type { Injection } from "./runtime/invocation.js";
import { asText, reportUnknown, resolveParameters } from "./runtime/parameters.js";
import type { ResolvedParameter } from "./runtime/parameters.js";
import type { ActionSession } from "./session.js";

export interface Inputs {
  parameters: ResolvedParameter[];
  /** For the image that is to be started, if one is. The kubeconfig is not among them yet. */
  injections: Injection[];
  kustomization?: Kustomization;
}

const fromBase64 = (files: Readonly<Record<string, string>>): Map<string, Uint8Array> =>
  new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text, "base64")]));

export const toBase64 = (files: ReadonlyMap<string, Uint8Array>): Record<string, string> =>
  Object.fromEntries([...files].map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]));

/** What the user gave, and on an upgrade or uninstall gave earlier. Throws a `Refusal` or a `UsageError`. */
export function gatherInputs(session: ActionSession, earlier: ActionRecord | undefined): Inputs {
  const { bundle } = session;
  const { action, request, pattern, namespace, out } = session.setting;
  const { parameters: given = {}, credentials = {}, renderCredentials = [], kubeconfigCredential, kustomize } = request;
  reportUnknown("parameter", Object.keys(given), bundle.parameters, out);
  reportUnknown(
    "credential",
    [
      ...new Set([
        ...Object.keys(credentials),
        ...renderCredentials,
        ...(kubeconfigCredential ? [kubeconfigCredential] : []),
      ]),
    ],
    bundle.credentials,
    out,
  );
  const stored = earlier && stateOf(earlier).kustomization;
  const kustomization =
    typeof kustomize === "string"
      ? Kustomization.read(kustomize)
      : kustomize === undefined && stored
        ? new Kustomization("<stored>", fromBase64(stored))
        : undefined;

  if (pattern === 1 || (pattern === 2 && action === "uninstall")) {
    const ignored = bundle.parameters.filter(({ name }) => Object.hasOwn(given, name)).map(({ name }) => quote(name));
    if (ignored.length > 0) out.report(parametersIgnored, { message: `nothing takes ${listOf(ignored, "or")}` });
    return { parameters: [], injections: [], kustomization };
  }

  const filled: ValueMap = { [NAMESPACE]: namespace };
  if (pattern === 3 && kustomization) {
    if (
      !bundle.parameters.some(
        (parameter) => parameter.name === KUSTOMIZATION && (action === "uninstall" || applies(parameter, action)),
      )
    )
      throw new Refusal(kustomizationUnsupported, `the bundle has no parameter ${KUSTOMIZATION} for ${action}`);
    filled[KUSTOMIZATION] = kustomization.asOneFile();
  }
  const parameters = resolveParameters(
    bundle,
    pattern === 2 ? [RENDER, action] : [action],
    {
      given,
      filled,
      outputs: fromBase64(earlier?.outputs ?? {}),
      earlier: earlier && { parameters: earlier.claim.parameters, given: stateOf(earlier).given },
    },
    out,
  );
  const injections = [
    ...parameters
      .filter((one) => one.applies)
      .map(({ input, value, isSecret }) => ({ input, content: Buffer.from(asText(value)), isSecret })),
    ...credentialsFor(session),
  ];
  checkInjections(injections, bundle, out);
  return { parameters, injections, kustomization };
}

function credentialsFor({ bundle, setting }: ActionSession): Injection[] {
  const { action, pattern, out, request } = setting;
  const { credentials = {}, renderCredentials = [] } = request;
  const kubeconfig = pattern === 3 ? bundle.kubeconfigCredential(request.kubeconfigCredential) : undefined;
  if (kubeconfig && Object.hasOwn(credentials, kubeconfig.name))
    throw new UsageError(
      `holdshort fills the credential ${quote(kubeconfig.name)} itself; choose the cluster with --kubeconfig`,
    );
  return bundle.credentials
    .filter((input) =>
      pattern === 2 ? renderCredentials.includes(input.name) : input !== kubeconfig && applies(input, action),
    )
    .flatMap((input) => {
      const given = Object.hasOwn(credentials, input.name) ? credentials[input.name] : undefined;
      if (given === undefined && (input.isRequired || pattern === 2))
        out.report(MISSING.credential, {
          message: `the credential ${quote(input.name)} is required`,
          at: bundle.at(...input.path),
        });
      if (given === undefined) return [];
      return [{ input, content: Buffer.from(given), isSecret: true }];
    });
}

/** Whether an image is given a credential or a `writeOnly` parameter. */
export function hasSecrets({ injections }: Inputs): boolean {
  return injections.some(({ isSecret, content }) => isSecret && content.length > 0);
}
