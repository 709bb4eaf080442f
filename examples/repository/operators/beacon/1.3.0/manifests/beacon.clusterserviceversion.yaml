apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: beacon.v1.3.0
  annotations:
    capabilities: Basic Install
    categories: Monitoring
    alm-examples: "[]"
    description: Flashes a beacon.
    containerImage: registry.example.com/beacon:1.3.0
    createdAt: "2026-01-15T12:00:00Z"
    support: Example
spec:
  displayName: Beacon
  description: Flashes a beacon while a namespace is healthy.
  version: 1.3.0
  minKubeVersion: 1.21.0
  provider:
    name: Example
  maintainers:
    - name: Beacon maintainers
      email: beacon@example.com
  links:
    - name: Manual
      url: https://example.com/beacon
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB2aWV3Qm94PSIwIDAgMiAyIj48Y2lyY2xlIGN4PSIxIiBjeT0iMSIgcj0iMSIvPjwvc3ZnPg==
  installModes:
    - type: OwnNamespace
      supported: false
    - type: AllNamespaces
      supported: true
  keywords: [light]
  install:
    strategy: deployment
    spec:
      deployments:
        - name: beacon
          spec:
            replicas: 2
            selector:
              matchLabels:
                app: beacon
            template:
              metadata:
                labels:
                  app: beacon
              spec:
                containers:
                  - name: manager
                    image: registry.example.com/beacon:1.3.0
                    resources:
                      requests:
                        cpu: 20m
                        memory: 64Mi
