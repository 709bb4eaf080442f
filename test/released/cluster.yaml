# The facts beside this file are from imitated nodes. One agent's kernel has no BTF, and the server has no iscsiadm.
apiVersion: malmok.dev/v1alpha1
kind: ClusterSpec
metadata:
  name: airfield
  profile: homelab
topology:
  registrationAddress: 192.0.2.10
  vip:
    provider: kube-vip
    address: 192.0.2.10
  servers:
    - host: 192.0.2.11
  agents:
    - host: 192.0.2.21
    - host: 192.0.2.22
kubernetes:
  version: v1.35.7+rke2r1
storage:
  driver: longhorn
