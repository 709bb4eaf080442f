import { buildReport } from "../../src/core/report.js";

/** Text that would break out of each format, if it were not kept text. */
export const HOSTILE =
  '</script><img src=x onerror="document.title=1"> ]]> | `a` [b](c) @all &amp; 100%0A\n::error::x ##[error]y \u001B[2J\u009B\0 \uD800 灯';

const finding = (severity, subject, message, line): any => ({
  check: severity === "error" ? "k8s/api-removed" : "acme/own",
  severity,
  subject,
  message,
  remedy: `mend ${message}`,
  object: { apiVersion: "v1", kind: "Pod", name: message },
  location: { file: `${subject}/a b,c.yaml`, line, column: 1, path: ["kind"], excerpt: `kind: ${message}` },
});

export function sampleReport(text = "plain", { line = 3, failOnWarn = false } = {}) {
  const subject = { kind: "manifests" as const, checks: 1, objects: 1, findings: [], skipped: [] };
  const failed = { check: "input/unreadable", subject: `::stop::${text}`, cause: "failed" as const, reason: text };
  const waived = { check: "k8s/api-removed", subject: "clean", cause: "waived" as const, reason: text, message: text };
  return buildReport(
    [
      {
        ...subject,
        id: "deploy",
        findings: [finding("warning", "deploy", text, line - 1), finding("error", "deploy", text, line)],
      },
      { ...subject, id: failed.subject, skipped: [failed] },
      { ...subject, id: "clean", skipped: [waived] },
    ],
    { notes: [text], failOnWarn },
  );
}

export function largeReport(count) {
  const subjects = Array.from({ length: count / 10 }, (_, index) => `operators/demo-${index}`);
  const findingsOf = (id) =>
    Array.from({ length: 10 }, (_, line) => finding(line ? "warning" : "error", id, `${id} fault ${line}`, line + 1));
  return buildReport(
    subjects.map((id) => ({ id, kind: "bundle", checks: 1, objects: 1, findings: findingsOf(id), skipped: [] })),
  );
}
