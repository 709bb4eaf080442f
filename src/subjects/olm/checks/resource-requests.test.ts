import { describeCheck } from "../../../../test/support/bundle.js";

const REQUESTS = "spec.install.spec.deployments[0].spec.template.spec.containers[0].resources.requests";

describeCheck("olm/resource-requests-missing", {
  fires: [[(b) => (b.container.resources.requests = null), '"manager"', REQUESTS]],
  silent: [(b) => (b.container.resources.requests = {}), (b) => (b.pod.initContainers = [{ name: "setup" }])],
});

describeCheck("olm/resource-requests-partial", {
  fires: [
    [(b) => (b.container.resources.requests = {}), "no cpu or memory", REQUESTS],
    [(b) => delete b.container.resources.requests.memory, "no memory", REQUESTS],
  ],
  silent: [(b) => delete b.container.resources],
});
