apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata:
  name: beacon
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: beacon
