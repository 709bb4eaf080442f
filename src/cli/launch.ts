#!/usr/bin/env node
import { startProgram } from "./compiled.js";

// The only file that Node loads by itself. Left alone, Node exits 1 on a crash, which would read as "no-go",
// and 0 when it runs out of things to wait for, which would read as "go".
process.exitCode = 2;

try {
  startProgram(__dirname, require);
} catch (error) {
  process.stderr.write(`holdshort: it cannot start, so install it again: ${String(error)}\n`);
}
