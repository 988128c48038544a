// Starts the HTTP server, after settling what Next and React read from the environment as they load.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FirstRun } from "../core/services.ts";
import { CLOUD_FOLDER } from "../installation.ts";
import { sendConsoleToLog } from "../platform/monitoring/log.ts";
import type { Platform } from "../platform/platform.ts";

export async function serveHttp(platform: Platform, firstRun?: FirstRun): Promise<{ close(): Promise<void> }> {
  // Only `npm run dev` runs the source. A NODE_ENV left in someone's shell does not change a built server.
  const dev = import.meta.url.endsWith(".ts");
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production" });
  if (!dev) {
    // As in Next's own standalone server: an installation has the build's record of next.config.ts, not the file.
    const { config } = JSON.parse(await readFile(join(CLOUD_FOLDER, ".next/required-server-files.json"), "utf8"));
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  }
  // Next reports with console.log, and standard output is for results.
  if (dev) console.log = console.error;
  else sendConsoleToLog(platform.log);
  const { startServer } = await import("../server/start-server.ts");
  return startServer(platform, { firstRun, dev });
}
