apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: beacons.lights.example.com
spec:
  group: lights.example.com
  scope: Namespaced
  names:
    kind: Beacon
    plural: beacons
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                colour:
                  type: string
