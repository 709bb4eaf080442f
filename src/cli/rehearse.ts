import { startProgram } from "./compiled.js";

// The build runs one command through this, to save the bytecode that it needs.
process.on("exit", startProgram(__dirname, require));
