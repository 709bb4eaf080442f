package main

containers contains container if some container in input.spec.template.spec.containers

deny contains msg if {
	some container in containers
	container.securityContext.privileged
	msg := $"{input.kind} {input.metadata.name}: the container {container.name} is privileged"
}

warn_unpinned contains {"msg": msg, "remedy": "Name the image by its digest."} if {
	some container in containers
	not contains(container.image, "@sha256:")
	msg := $"{input.kind} {input.metadata.name}: the image {container.image} can change"
}
