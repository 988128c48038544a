// A durable Postgres and a Redis of the test's own, which it can stop, crash and freeze, and which keep their ports.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import pg from "pg";
import { startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { type ServiceLaunch, startSupervised } from "../../apps/cloud/src/embedded/supervised-process.ts";
import { requireService } from "../../infra/test-programs.mjs";
import { findFreePort, makeScratchFolder } from "../support/scratch.ts";

function childrenOf(pid: number): number[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  const pairs = lines.map((line) => line.trim().split(/\s+/).map(Number));
  return pairs.filter(([, parent]) => parent === pid).map(([child]) => child);
}

async function control(launch: ServiceLaunch) {
  let pid: number;
  let running: Awaited<ReturnType<typeof startSupervised>> | undefined;
  let frozen: number[] = [];
  const isReady = (given: number) => {
    pid = given;
    return launch.isReady(given);
  };
  const thaw = () => {
    for (const each of frozen.reverse()) process.kill(each, "SIGCONT");
    frozen = [];
  };
  const service = {
    /** Starts it, or thaws it. */
    async restore() {
      thaw();
      running ??= await startSupervised({ ...launch, isReady });
    },
    /** In good order, unless a signal says otherwise. */
    async stop(signal?: NodeJS.Signals) {
      thaw();
      if (signal) process.kill(pid, signal);
      await running?.stop();
      running = undefined;
    },
    /** Connections stay open, and new ones are accepted, but nothing answers. */
    async freeze() {
      // The parent goes first, so that it makes no more children and reaps none.
      process.kill(pid, "SIGSTOP");
      frozen = [pid, ...childrenOf(pid)];
      for (const each of frozen) process.kill(each, "SIGSTOP");
    },
  };
  await service.restore();
  return service;
}

export async function startPostgres() {
  const home = makeScratchFolder("postgres");
  const data = join(home, "cloud/postgres/data");
  const first = await startPrivatePostgres({ home });
  await first.stop();
  // The system could hand its first port to another test while it is down.
  const port = await findFreePort();
  const [url, superuserUrl] = [first.url, first.superuserUrl].map((at) => Object.assign(new URL(at), { port }).href);
  const [program, ...args] = readFileSync(join(data, "postmaster.opts"), "utf8")
    .trim()
    .split(/"? "|"$/)
    .filter(Boolean);
  const { uid, gid } = statSync(data);
  const service = await control({
    program,
    args: [...args, `--port=${port}`],
    user: process.getuid() === 0 ? { uid, gid } : undefined,
    logFile: join(home, "postgres.log"),
    stopSignal: "INT",
    async isReady(pid) {
      try {
        const lines = readFileSync(join(data, "postmaster.pid"), "utf8").split("\n");
        return Number(lines[0]) === pid && lines[7]?.trim() === "ready";
      } catch {
        return false;
      }
    },
  });

  /** Runs as the superuser, past row-level security. */
  async function sql(statement: string, values?: unknown[]) {
    const client = new pg.Client(Object.assign(new URL(superuserUrl), { pathname: new URL(url).pathname }).href);
    await client.on("error", () => {}).connect();
    return (await client.query(statement, values).finally(() => client.end())).rows;
  }
  return { ...service, url, sql };
}

export async function startRedis() {
  const folder = makeScratchFolder("redis");
  const port = await findFreePort();
  const url = `redis://127.0.0.1:${port}`;

  async function ask(command: string, ...words: string[]) {
    const client = new Redis(url, { retryStrategy: null }).on("error", () => {});
    return client.call(command, ...words).finally(() => client.disconnect());
  }
  const service = await control({
    program: requireService("redis"),
    args: ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--dir", folder],
    logFile: join(folder, "redis.log"),
    stopSignal: "TERM",
    isReady: () => ask("PING").then(Boolean, () => false),
  });
  return { ...service, url, ask };
}
