import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { defineConfig } from "@playwright/test";
import { findChromium } from "./infra/test-programs.mjs";
import { withDesktopStandIns } from "./tests/support/desktop.ts";
import { PAGES_WITHOUT_OPTIMISING, WITHOUT_OPTIMISING } from "./tests/support/v8-flags.ts";

// Each worker reads this file too.
for (const flag of WITHOUT_OPTIMISING) setFlagsFromString(flag);
process.env.PATH = withDesktopStandIns(process.env.PATH);

export default defineConfig({
  testDir: "tests/e2e",
  testMatch: "*.spec.ts",
  // Much of a test is waiting for other processes, so one more than the cores keeps them all busy.
  workers: Math.min(availableParallelism() + 1, 4),
  reporter: "list",
  timeout: 480_000,
  // No longer, or a page's own fallbacks would hide an event that was lost.
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  use: {
    // Spinners would otherwise be painted 60 times a second, without a graphics card.
    reducedMotion: "reduce",
    actionTimeout: 30_000,
    launchOptions: {
      executablePath: findChromium(),
      // The browser talks to the system under test and to nothing else.
      args: [
        "--disable-gpu",
        "--disable-software-rasterizer",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        PAGES_WITHOUT_OPTIMISING,
      ],
    },
  },
});
