import type { Installation } from "../subjects/cnab/installation/summary.js";
import { formatColumns, printable } from "./terminal.js";

export function formatInstallations(installations: readonly Installation[], format: "text" | "json" = "text"): string {
  if (format === "json") return `${JSON.stringify(installations, null, 2)}\n`;
  const rows = installations.map(({ namespace, name, bundle, version, action, status, number, updated }) =>
    [namespace, name, bundle, version, `${action} ${status}`, String(number), updated].map(printable),
  );
  return `${formatColumns([["NAMESPACE", "NAME", "BUNDLE", "VERSION", "LAST ACTION", "RECORD", "UPDATED"], ...rows]).join("\n")}\n`;
}
