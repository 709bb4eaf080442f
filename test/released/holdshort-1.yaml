version: 1
k8sVersion: "1.25"
policy: [policy]
data: [policy/data.yaml]
crds: [crd.yaml]
exclude: [drafts/]
checks:
  k8s/api-deprecated: error
  input/duplicate-key: off
waivers:
  - check: k8s/api-removed
    subject: old.yaml
    object: CronJob/jobs/nightly
    reason: Replaced in the next release
    expires: 2999-12-31
