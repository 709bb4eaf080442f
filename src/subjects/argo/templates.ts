import { devNull } from "node:os";
import { unique } from "../../core/collections.js";
import type { Place } from "../../core/finding.js";
import { stringify } from "../../core/json.js";
import { safeText } from "../../core/safe-text.js";
import { listAt, stringAt } from "../../core/value.js";
import type { Value, ValueMap } from "../../core/value.js";
import { applicationInvalid } from "../../gitops/checks.js";
import { mapTexts } from "../../gitops/fields.js";
import { OutOfReach, Refusal } from "../../gitops/stops.js";
import { fillInFields, rewriteCode } from "../../gitops/templates.js";
import type { RenderContext } from "../../helm/render-context.js";
import { TemporaryFolder } from "../../host/temporary.js";
import { tryParseJson } from "../../input/json.js";

/** Fills in the templates of one ApplicationSet. */
export class SetTemplates {
  constructor(
    readonly isGo: boolean,
    private readonly refusesMissingKeys: boolean,
    private readonly at: Place,
    private readonly context: RenderContext,
  ) {}

  /** A copy of `template` for each set of parameters. Throws a `Refusal`, an `OutOfReach` or a `LookupError`. */
  async fillIn(template: Value, parameterSets: readonly ValueMap[]): Promise<Value[]> {
    if (!this.isGo)
      return parameterSets.map((parameters) => mapTexts(template, (text) => fillInNames(text, parameters)));
    const texts: string[] = [];
    mapTexts(template, (text) => {
      if (parameterSets.some((parameters) => fillInFields(text, parameters) === undefined)) texts.push(text);
      return text;
    });
    const hard = unique(texts);
    const results = hard.length > 0 ? await this.#throughHelm(hard, parameterSets) : [];
    return parameterSets.map((parameters, index) =>
      mapTexts(template, (text) => fillInFields(text, parameters) ?? results[index]?.[hard.indexOf(text)] ?? text),
    );
  }

  /** helm has the same templates and nearly the same functions, and none of them reaches outside. */
  async #throughHelm(texts: readonly string[], parameterSets: readonly ValueMap[]): Promise<string[][]> {
    const definitions = texts.map((text, index) => {
      const code = rewriteCode(text, (piece) => piece.replaceAll(/(?<![\w.$])normalize\b/g, 'include "normalize"'));
      return `{{ define "text${index}" }}${code}{{ end }}`;
    });
    const files = {
      "Chart.yaml": "apiVersion: v2\nname: set\nversion: 1.0.0\n",
      "parameters.json": stringify({ parameterSets, names: texts.map((_, index) => `text${index}`) }, ""),
      "templates/_texts.tpl": [NORMALIZE, ...definitions].join("\n"),
      "templates/results.yaml": RESULTS,
    };
    const folder = new TemporaryFolder();
    const chart = folder.writeTree(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
    const { tools, target } = this.context;
    const result = await tools.helm
      .run(["template", chart], { env: { KUBECONFIG: devNull } })
      .finally(() => folder.remove());
    if (result.refusal !== undefined) {
      const [, missing] = /function "(\w+)" not defined/.exec(result.refusal) ?? [];
      if (missing === "slugify") throw new OutOfReach("a template calls slugify, which only Argo CD has", this.at);
      const cause = result.refusal.replace(/^[^]*(?:_texts\.tpl[:\d]*\)?:?|executing "text\d+")\s*/, "");
      const said = safeText(cause, { literals: texts, showValues: target.showValues });
      throw new Refusal(applicationInvalid, { message: `a template cannot be filled in: ${said}`, at: this.at });
    }
    const results = [...result.stdout.matchAll(/^row\d+: "(.*)"/gm)].map(([, row = ""]) =>
      listAt(tryParseJson(Buffer.from(row, "base64").toString())).map((text) => stringAt(text)),
    );
    const gap = results.map((row) => row.findIndex((text) => text.includes("<no value>"))).find((index) => index >= 0);
    if (this.refusesMissingKeys && gap !== undefined) {
      const message = "a template uses a parameter that its generator does not give";
      throw new Refusal(applicationInvalid, { message, at: this.at });
    }
    return results;
  }
}

const NORMALIZE = `{{ define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}`;
const RESULTS = `{{- $given := .Files.Get "parameters.json" | fromJson }}
{{- range $index, $parameters := $given.parameterSets }}
{{- $row := list }}
{{- range $given.names }}{{ $row = append $row (include . $parameters) }}{{ end }}
row{{ $index }}: "{{ toJson $row | b64enc }}"
{{- end }}
`;

export function normalize(name: string): string {
  return name
    .toLowerCase()
    .replaceAll(/[^-a-z\d.]/g, "-")
    .slice(0, 253)
    .replaceAll(/^[-.]+|[-.]+$/g, "");
}

/** Without Go templates, `{{name}}` stays as it is unless it names a text. */
function fillInNames(text: string, parameters: ValueMap): string {
  return text.replaceAll(/\{\{(.*?)\}\}/gs, (whole, name: string) => {
    const value = parameters[name.trim()];
    return typeof value === "string" ? value : whole;
  });
}
