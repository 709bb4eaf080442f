import { writeFileSync } from "node:fs";
import { startProgram } from "./compiled.js";

// The build runs one command through this, to learn which chunks it needs and to save their bytecode.
const { name, bytecodeFile, script, imported } = startProgram(__dirname, require);

process.on("exit", () => {
  writeFileSync(`${name}.json`, JSON.stringify([...imported.keys()]));
  writeFileSync(bytecodeFile, script.createCachedData());
});
