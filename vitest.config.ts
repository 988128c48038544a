import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { withDesktopStandIns } from "./tests/support/desktop.ts";
import { LongestFirst } from "./tests/support/longest-first.ts";
import { WITHOUT_OPTIMISING } from "./tests/support/v8-flags.ts";

process.env.PATH = withDesktopStandIns(process.env.PATH);

/** One loads Next, which patches globals for good, and one replaces a module with `vi.mock`. */
const NEED_OWN_PROCESS = ["tests/access/access.test.ts", "tests/oauth/public-fetch.test.ts"];

const everyFile = {
  tags: [{ name: "services", description: "Left to `npm run test:services`." }],
  setupFiles: ["tests/support/after-each-file.ts"],
  // Much of a test is waiting for other processes, so it takes more workers than cores to keep them all busy.
  maxWorkers: Math.min(availableParallelism() + 2, 8),
  execArgv: WITHOUT_OPTIMISING,
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000, interval: 100 } },
};

export default defineConfig({
  test: {
    globalSetup: ["tests/support/postgres-setup.ts"],
    sequence: { sequencer: LongestFirst },
    projects: [
      { test: { ...everyFile, name: "isolated", include: NEED_OWN_PROCESS } },
      {
        test: {
          ...everyFile,
          name: "shared",
          include: ["{packages,apps}/*/src/**/*.test.{ts,tsx}", "tests/**/*.test.ts"],
          exclude: ["**/node_modules/**", ...NEED_OWN_PROCESS],
          // Loading the cloud takes longer than most files' tests, so a worker does it once.
          isolate: false,
        },
      },
    ],
  },
});
