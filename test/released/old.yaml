apiVersion: batch/v1beta1
kind: CronJob
metadata:
  name: nightly
  namespace: jobs
