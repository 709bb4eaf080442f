- id: holdshort
  name: holdshort
  description: Judge the repository's Kubernetes manifests, charts, kustomizations and bundles.
  language: node
  entry: holdshort check
  # A changed file may be a part of a bundle or a base of many overlays, so holdshort finds the subjects itself.
  args: ["."]
  pass_filenames: false
  files: '(\.(ya?ml|json|tpl|tgz|rego)|Kustomization)$'
