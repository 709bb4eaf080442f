import { expect, test } from "vitest";
import { runProgram } from "./program.js";

test("a program that hangs is ended at the time limit", async () => {
  const result = await runProgram(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { timeoutSeconds: 0.2 });
  expect(result).toEqual({ failure: "did not finish within 0.2 s" });
});

test("a program that prints without end is ended", async () => {
  const script = "const more = () => process.stdout.write(Buffer.alloc(1 << 20), more); more()";
  expect(await runProgram(process.execPath, ["-e", script], { timeoutSeconds: 50 })).toEqual({
    failure: "printed more than 64 MiB",
  });
});

test("a missing program is a failure, not an exception", async () => {
  expect(await runProgram("./no-such-program", [], { timeoutSeconds: 5 })).toEqual({ failure: "was not found" });
});
