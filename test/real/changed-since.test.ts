import { expect, test } from "vitest";
import { repository } from "../support/git.js";
import { deployment } from "../support/manifests.js";

const faults = ({ findings }) =>
  findings.map(({ subject, location }) => `${subject} ${location.path.slice(0, 2).join(".")}`);

test("a chart is rendered as it was, with the values as they were", () => {
  const { write, changed } = repository({
    "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "web/templates/web.yaml": deployment("{{ .Values.app }} "),
    "prod.yaml": "app: web\n",
  });
  write("prod.yaml", "app: web\nunused: 1\n");
  expect(changed("web", "-f", "prod.yaml")).toMatchObject({ verdict: "go", subjects: [{ objects: 1 }] });
  write("prod.yaml", "app: shop\n");
  expect(faults(changed("web", "-f", "prod.yaml"))).toEqual(["web spec.selector"]);
});

test("an overlay is built as it was, from a base that it no longer uses", () => {
  const { write, changed } = repository({
    "old/kustomization.yaml": "resources: [web.yaml]",
    "old/web.yaml": deployment("web"),
    "new/kustomization.yaml": "resources: [web.yaml]",
    "new/web.yaml": deployment("shop"),
    "live/kustomization.yaml": "resources: [../old]",
  });
  write("live/kustomization.yaml", "resources: [../new]");
  expect(faults(changed("live"))).toEqual(["live spec.selector"]);
});

const selecting = (app) => ({
  "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "web/templates/web.yaml": deployment(`{{ ${app} }} `),
});

test("a values file that is new is a part of the change", () => {
  const { write, changed } = repository(selecting('.Values.app | default "web"'));
  write("prod.yaml", "app: shop\n");
  expect(faults(changed("web", "-f", "prod.yaml"))).toEqual(["web spec.selector"]);
});

test("a values file that was renamed is read under its old name", () => {
  const rest = "# The values for production, which git needs to recognise the file by.\n";
  const { git, write, changed } = repository({
    ...selecting('.Values.app | default "web"'),
    "prod.yaml": `${rest}app: shop\n`,
  });
  git("mv", "prod.yaml", "production.yaml");
  expect(changed("web", "-f", "production.yaml")).toMatchObject({ verdict: "go", changes: [] });
  write("production.yaml", `${rest}app: web\n`);
  expect(faults(changed("web", "-f", "production.yaml"))).toEqual(["web spec.selector"]);
});

test("a chart that cannot do without a new values file is compared with it", () => {
  const { write, changed } = repository(selecting('required "no app" .Values.app'));
  write("prod.yaml", "app: web\n");
  expect(changed("web", "-f", "prod.yaml").verdict).toBe("go");
  write("web/templates/web.yaml", deployment("other"));
  expect(faults(changed("web", "-f", "prod.yaml"))).toEqual(["web spec.selector"]);
});
