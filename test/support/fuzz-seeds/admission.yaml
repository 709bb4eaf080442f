# What a cluster holds beside ../admission/cluster.yaml. All of it applies to the namespace shop.
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: { name: labels }
spec:
  crd:
    spec:
      names: { kind: Labels }
      validation:
        legacySchema: false
        openAPIV3Schema:
          type: object
          properties:
            wanted: { type: array, items: { type: string }, default: [team] }
  targets:
    - target: admission.k8s.gatekeeper.sh
      libs:
        - |
          package lib.labels
          has(object, key) { object.metadata.labels[key] }
      rego: |
        package labels
        import data.lib.labels
        violation[{"msg": msg, "details": {"key": key}}] {
          key := input.parameters.wanted[_]
          not labels.has(input.review.object, key)
          not data.inventory.cluster.v1.Namespace[key]
          msg := sprintf("no label %v", [key])
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Labels
metadata: { name: team }
spec:
  parameters: { wanted: [team] }
  enforcementAction: deny
  match:
    scope: Namespaced
    source: All
    kinds: [{ apiGroups: ["*"], kinds: ["*"] }]
    namespaces: ["sh*"]
    excludedNamespaces: ["*-system"]
    name: "*eb"
    labelSelector: { matchExpressions: [{ key: exempt, operator: DoesNotExist }] }
    namespaceSelector: { matchLabels: { stage: production } }
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: { name: replicas }
spec:
  crd:
    spec:
      names: { kind: Replicas }
      validation: { openAPIV3Schema: { type: object, properties: { most: { type: integer, default: 3 } } } }
  targets:
    - target: admission.k8s.gatekeeper.sh
      operations: [CREATE, UPDATE]
      code:
        - engine: Rego
          source: { version: v1, rego: "package replicas\nviolation contains {\"msg\": \"no\"} if false" }
        - engine: K8sNativeValidation
          source:
            failurePolicy: Fail
            matchConditions: [{ name: spec, expression: has(object.spec) }]
            variables: [{ name: count, expression: "variables.anyObject.spec.?replicas.orValue(1)" }]
            validations:
              - expression: variables.count <= variables.params.most
                messageExpression: "'at most ' + string(variables.params.most)"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Replicas
metadata: { name: few }
spec:
  parameters: { most: 3 }
  enforcementAction: scoped
  scopedEnforcementActions: [{ action: deny, enforcementPoints: [{ name: validation.gatekeeper.sh }] }]
---
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: { name: config, namespace: gatekeeper-system }
spec:
  match: [{ excludedNamespaces: ["la*"], processes: [webhook] }]
  sync: { syncOnly: [{ group: "", version: v1, kind: Namespace }] }
---
apiVersion: mutations.gatekeeper.sh/v1
kind: Assign
metadata: { name: pull }
spec:
  applyTo: [{ groups: [batch], versions: [v1], kinds: [CronJob] }]
  match: { namespaces: [shop] }
  location: "spec.suspend"
  parameters: { assign: { value: false } }
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: { name: owners }
spec:
  validationFailureAction: Enforce
  rules:
    - name: owner
      match: { any: [{ resources: { kinds: [v1/Service, "Stateful*"], namespaces: ["s?op"], names: ["w*"] } }] }
      exclude: { all: [{ resources: { selector: { matchLabels: { exempt: "yes" } } } }] }
      validate: { pattern: { metadata: { labels: { owner: "?*" } } } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: guard }
webhooks:
  - name: guard.example.com
    clientConfig: { service: { namespace: shop, name: guard, port: 443 } }
    failurePolicy: Fail
    matchPolicy: Equivalent
    rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: ["*/*"], scope: Namespaced }]
    namespaceSelector: { matchExpressions: [{ key: stage, operator: In, values: [production] }] }
    objectSelector: { matchLabels: { team: a } }
    matchConditions: [{ name: named, expression: "object.metadata.name.startsWith('w')" }]
---
apiVersion: v1
kind: LimitRange
metadata: { name: usual, namespace: shop }
spec:
  limits:
    - type: Container
      min: { cpu: 100m }
      max: { cpu: 2, memory: 1Gi }
      default: { cpu: 1, memory: 512Mi }
      defaultRequest: { cpu: 500m }
      maxLimitRequestRatio: { cpu: 4 }
    - { type: Pod, max: { cpu: 3 }, maxLimitRequestRatio: { memory: 1.5 } }
    - { type: PersistentVolumeClaim, min: { storage: 1Mi }, max: { storage: 10Gi } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: all, namespace: shop }
spec:
  hard:
    requests.cpu: 4
    limits.memory: 4Gi
    pods: 5
    count/deployments.apps: 2
    services.nodeports: 0
    requests.storage: 5Gi
    fast.storageclass.storage.k8s.io/requests.storage: 2Gi
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: urgent, namespace: shop }
spec:
  hard: { cpu: 1 }
  scopes: [NotTerminating, NotBestEffort]
  scopeSelector: { matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [high] }] }
