import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Tests share nothing but the seed, so they need no process each.
    isolate: false,
    testTimeout: 60_000,
    setupFiles: ["test/support/seed.ts", "test/support/witness.ts"],
    reporters: ["default", "./test/support/witnessed.mjs"],
    coverage: { include: ["src/**/*.ts"] },
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts", "test/*.test.ts"] } },
      {
        extends: true,
        test: { name: "real", include: ["test/real/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
      },
    ],
  },
});
