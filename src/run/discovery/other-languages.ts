import { readFile } from "../../input/files.js";
import { attempt } from "../../input/input-error.js";
import { mentions, roughText } from "../../input/sniff.js";
import type { Unevaluated } from "../../subjects/subject-type.js";

// Files from which another program makes manifests. None is evaluated, so each must be counted.

const LANGUAGES = new Map([
  ["jsonnet", "Jsonnet"],
  ["libsonnet", "Jsonnet"],
  ["cue", "CUE"],
  ["dhall", "Dhall"],
  ["ncl", "Nickel"],
  ["pkl", "Pkl"],
  ["k", "KCL"],
  ["star", "Starlark"],
  ["tf", "Terraform"],
]);
const TEMPLATES = "gotmpl tmpl tpl template tftpl j2 jinja jinja2 erb ejs hbs mustache liquid envsubst in".split(" ");
/** These endings mean little else. The others count only if the content speaks of Kubernetes. */
const ALWAYS_COUNTED = /\.(?:jsonnet|libsonnet|cue|gotmpl|dhall|ncl)$/i;

/** What CUE and jsonnet-bundler have downloaded or generated. */
const LIBRARY = /(?:^|[/\\])(?:cue\.mod[/\\]|vendor[/\\].*\.(?:j|lib)sonnet$)/;

const OF_KUBERNETES = new RegExp(
  [
    String.raw`\bapiVersion["']?\s*[:=]\s*["']?(?:[a-z\d.-]+/v\d|v1\b|\{\{|\$\{)`,
    String.raw`\b(?:k|kube|kausal)\.libsonnet\b|\bk8s-libsonnet\b|\bkube-prometheus/|\bk8s\.io[/.]api|\bk8s[./]api\b`,
    String.raw`\bdhall-kubernetes\b|\bresource\s+"(?:kubernetes_|kubectl_manifest|helm_release)`,
  ].join("|"),
);
const YTT_CODE = /^#@ ?(?:load\(|data\/values|overlay\/)|^[ \t]*(?:- )?[\w./-]+: #@ \S/m;

function languageOf(name: string): string | undefined {
  const [, inner, ending = ""] = /(?:\.([a-z]+))?\.(\w+)$/.exec(name.toLowerCase()) ?? [];
  if (!TEMPLATES.includes(ending)) return LANGUAGES.get(ending);
  // Such as the README.md.gotmpl of a chart.
  return /^(?:md|txt|html?|rst|adoc|sh|go|py)$/.test(inner ?? "") ? undefined : "a template language";
}

export function isInOtherLanguage(name: string): boolean {
  return languageOf(name) !== undefined;
}

/** Undefined for a file that has nothing to do with manifests. */
export function unevaluatedIn(file: string): Unevaluated | undefined {
  if (LIBRARY.test(file)) return undefined;
  const language = languageOf(file);
  const bytes = attempt(() => readFile(file));
  const isOfKubernetes = bytes instanceof Uint8Array && OF_KUBERNETES.test(roughText(bytes));
  if (language === undefined || !(isOfKubernetes || ALWAYS_COUNTED.test(file))) return undefined;
  // Terraform applies its objects itself, so nobody could pipe them here.
  return { language, givesManifests: isOfKubernetes && language !== "Terraform" };
}

/** ytt's code stands in comments, so its templates read as YAML that lacks values. */
export function yttIn(yaml: Uint8Array): Unevaluated | undefined {
  const text = mentions(yaml, "#@") ? roughText(yaml) : "";
  return YTT_CODE.test(text) ? { language: "ytt", givesManifests: OF_KUBERNETES.test(text) } : undefined;
}
