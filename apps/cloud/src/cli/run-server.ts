// The life that `up` and `serve` share: open the platform, start on it, wait for a signal, close.

import { once } from "node:events";
import { createServer } from "node:net";
import { findRedisProgram } from "../embedded/redis.ts";
import { Closers } from "../platform/closers.ts";
import type { Config } from "../platform/config/config.ts";
import { lockHome } from "../platform/home/home-lock.ts";
import { createLogger } from "../platform/monitoring/log.ts";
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

// Tries the server's address before anything is started for it.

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
