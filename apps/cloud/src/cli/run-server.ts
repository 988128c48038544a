// The life that `up` and `serve` share: open the platform, start on it, wait for a signal, close.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import type { FirstRun } from "../core/services.ts";
import { findRedisProgram } from "../embedded/redis.ts";
import { CLOUD_FOLDER } from "../installation.ts";
import { Closers } from "../platform/closers.ts";
import type { Config } from "../platform/config/config.ts";
import { lockHome } from "../platform/home/home-lock.ts";
import { createLogger, sendConsoleToLog } from "../platform/monitoring/log.ts";
import { openPlatform, type Platform } from "../platform/platform.ts";

/** This long after its notice has run out the process exits as it is, and the private services follow it. */
const CLOSE_TIMEOUT_MS = 25_000;

export async function runServer(
  config: Config,
  start: (platform: Platform, closers: Closers) => Promise<void>,
): Promise<void> {
  if (!config.databaseUrl) await lockHome(config.home);
  await checkPort(config);
  const stopRequested = nextStopSignal(config.drainSeconds * 1000 + CLOSE_TIMEOUT_MS);
  await Closers.guard(async (closers) => {
    const platform = await openPlatform(config, {
      log: createLogger(config.logLevel),
      redisProgram: await findRedisProgram(),
    });
    closers.add(platform.close);
    if (config.redisUrl && !config.s3) {
      platform.log.warn("Images are kept in this data folder. Several processes need S3_URL, or to share the folder");
    }
    await start(platform, closers);
    await stopRequested;
    await closers.close();
  });
}

/** Repeats are ignored, because npm passes on a Ctrl-C that the terminal has already delivered. */
function nextStopSignal(patience: number): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        setTimeout(() => process.exit(1), patience).unref();
        resolve();
      });
    }
  });
}

/** Tries the server's address before anything is started for it. */
export async function checkPort({ host, port }: Config): Promise<void> {
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(probe, "listening");
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") {
      throw new Error(`Port ${port} is already in use on ${host}. Stop what uses it, or set PORT to another.`);
    }
    if (code === "EACCES") throw new Error(`This user may not listen on port ${port}. Set PORT to one above 1023.`);
    throw new Error(`Cannot listen on ${host} (${code}). Set HOST to an address of this machine.`, { cause });
  }
  await once(probe.close(), "close");
}

/** Starts the HTTP server, after settling what Next and React read from the environment as they load. */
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
