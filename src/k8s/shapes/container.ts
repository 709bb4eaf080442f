import { boolean, each, embedded, int32, int64, list, string, strings, struct } from "../../schema/shape.js";
import { intOrString, nameValuePairs, quantities, quantity } from "./meta.js";

export const fieldRef = struct(each(string, "apiVersion", "fieldPath"));
export const resourceFieldRef = struct({ ...each(string, "containerName", "resource"), divisor: quantity });

/** A ConfigMap or Secret by name. */
export const optionalReference = { ...embedded({ name: string }), optional: boolean };

const envVar = struct({
  ...each(string, "name", "value"),
  valueFrom: struct({
    fieldRef,
    resourceFieldRef,
    ...each(struct({ ...optionalReference, key: string }), "configMapKeyRef", "secretKeyRef"),
    fileKeyRef: struct({ ...each(string, "volumeName", "path", "key"), optional: boolean }),
  }),
});

export const resources = struct({
  ...each(quantities, "requests", "limits"),
  claims: list(struct(each(string, "name", "request"))),
});

const actions = {
  exec: struct({ command: strings }),
  httpGet: struct({ ...each(string, "scheme", "host", "path"), port: intOrString, httpHeaders: nameValuePairs }),
  tcpSocket: struct({ host: string, port: intOrString }),
};

const probe = struct({
  ...embedded({ ...actions, grpc: struct({ port: int32, service: string }) }),
  ...each(int32, "initialDelaySeconds", "periodSeconds", "timeoutSeconds", "successThreshold", "failureThreshold"),
  terminationGracePeriodSeconds: int64,
});

/** What the security contexts of a pod and of a container have in common. */
export const securitySettings = {
  ...each(int64, "runAsUser", "runAsGroup"),
  runAsNonRoot: boolean,
  ...each(struct(each(string, "type", "localhostProfile")), "seccompProfile", "appArmorProfile"),
  seLinuxOptions: struct(each(string, "user", "role", "type", "level")),
  windowsOptions: struct({
    ...each(string, "gmsaCredentialSpec", "gmsaCredentialSpecName", "runAsUserName"),
    hostProcess: boolean,
  }),
};

export const containerFields = {
  ...each(string, "name", "image", "imagePullPolicy", "workingDir", "restartPolicy"),
  ...each(string, "terminationMessagePath", "terminationMessagePolicy"),
  ...each(strings, "command", "args"),
  ...each(boolean, "stdin", "stdinOnce", "tty"),
  ...each(probe, "livenessProbe", "readinessProbe", "startupProbe"),
  resources,
  env: list(envVar),
  envFrom: list(struct({ prefix: string, ...each(struct(optionalReference), "configMapRef", "secretRef") })),
  ports: list(struct({ ...each(string, "name", "protocol", "hostIP"), ...each(int32, "containerPort", "hostPort") })),
  lifecycle: struct({
    ...each(struct({ ...actions, sleep: struct({ seconds: int64 }) }), "postStart", "preStop"),
    stopSignal: string,
  }),
  resizePolicy: list(struct(each(string, "resourceName", "restartPolicy"))),
  restartPolicyRules: list(struct({ action: string, exitCodes: struct({ operator: string, values: list(int32) }) })),
  securityContext: struct({
    ...securitySettings,
    ...each(boolean, "privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem"),
    capabilities: struct(each(strings, "add", "drop")),
    procMount: string,
  }),
  volumeDevices: list(struct(each(string, "name", "devicePath"))),
  volumeMounts: list(
    struct({
      ...each(string, "name", "mountPath", "mountPropagation", "subPath", "subPathExpr", "recursiveReadOnly"),
      readOnly: boolean,
    }),
  ),
};
