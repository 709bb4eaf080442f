package main

deployment(container) := {
	"kind": "Deployment",
	"metadata": {"name": "web"},
	"spec": {"template": {"spec": {"containers": [object.union({"name": "app"}, container)]}}},
}

test_privileged_is_denied if {
	count(deny) == 1 with input as deployment({"securityContext": {"privileged": true}})
}

test_only_a_tag_warns[image] if {
	some image, warnings in {"app:1": 1, "app@sha256:0a1b": 0}
	count(warn_unpinned) == warnings with input as deployment({"image": image})
}
