import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CORE_SCHEMA, loadAll, YAMLException } from "js-yaml";

// The least that any checker must do: read and hash each file, and parse each distinct one, on one thread.

const seen = new Set();
for (const folder of process.argv.slice(2)) {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || !/\.ya?ml$/.test(entry.name)) continue;
    const bytes = readFileSync(join(entry.parentPath, entry.name));
    const hash = createHash("sha256").update(bytes).digest("base64");
    if (seen.has(hash)) continue;
    seen.add(hash);
    try {
      loadAll(bytes.toString(), null, { schema: CORE_SCHEMA, json: true });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
    }
  }
}
