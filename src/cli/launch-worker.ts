import { startProgram } from "./compiled.js";

// What a worker thread runs, for the library too. Most of its work is on bundles.
startProgram(__dirname, require, "bundle", "./worker.js");
