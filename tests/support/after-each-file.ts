// Leaves a Vitest worker as the next file expects it. This hook runs after the file's own.
import { afterAll, vi } from "vitest";
import { removeScratchFolders } from "./scratch.ts";

afterAll(async () => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  await removeScratchFolders();
});
