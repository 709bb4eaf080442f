apiVersion: v1
kind: Service
metadata:
  name: tower
spec:
  ports:
    - port: 443
---
apiVersion: v1
kind: Endpoints
metadata:
  name: tower
subsets:
  - addresses:
      - ip: 192.0.2.10
    ports:
      - port: 443
