// Brings up a whole isolated system, the built `handback-cloud up`, for vitest and Playwright alike.
import { chownSync, copyFileSync, existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { REPOSITORY_ROOT, requireService, SERVICES } from "../../infra/test-programs.mjs";
import { BARE_PATH, DESKTOP_STAND_INS, writeProfile } from "./desktop.ts";
import { type Result, type RunningProgram, startProgram } from "./program.ts";
import { findFreePort, makeScratchFolder } from "./scratch.ts";
import { WITHOUT_OPTIMISING, WITHOUT_OPTIMISING_WASM } from "./v8-flags.ts";

const REDIS_PROGRAMS = SERVICES.redis.programs;

/** The two programs, as scripts for Node. */
export interface Programs {
  cloud: string;
  relay: string;
}

export const BUILT_PROGRAMS: Programs = {
  cloud: join(REPOSITORY_ROOT, "apps/cloud/dist/handback-cloud.js"),
  relay: join(REPOSITORY_ROOT, "apps/relay/dist/handback.js"),
};

export interface SystemOptions {
  /** The default, `postgres`, leaves no Redis on PATH to find. `redis` is for tests with the tag "services". */
  queue?: "redis" | "postgres";
  /** Those of another installation, such as `installTarball()`'s. */
  programs?: Programs;
  /** Laid over the bare environment: `makeClaudeCodeHome(…).environment`, say, or a DATABASE_URL. */
  environment?: Record<string, string>;
  /** Instead of `["up"]`. */
  args?: string[];
  /** Runs the server and its commands with no V8 flag, as production does. */
  isOptimised?: boolean;
  /** Runs everything as this user, when the tests run as root. */
  user?: { uid: number; gid: number };
}

export interface CommandOptions {
  input?: string;
  cwd?: string;
  environment?: Record<string, string>;
}

export type System = Awaited<ReturnType<typeof prepareSystem>>;

export async function startSystem(options: SystemOptions = {}): Promise<System> {
  const system = await prepareSystem(options);
  await system.start();
  return system;
}

/** A system that has not been started. */
export async function prepareSystem(options: SystemOptions = {}) {
  const { queue = "postgres", programs = BUILT_PROGRAMS, args = ["up"], user } = options;
  const scratch = makeScratchFolder("system");
  // This Node may be in root's home, out of another user's reach.
  const node = user ? join(scratch, "node") : process.execPath;
  if (user) {
    chownSync(scratch, user.uid, user.gid);
    copyFileSync(process.execPath, node);
  }
  const home = join(scratch, "handback");
  const port = await findFreePort();
  const environment = {
    HOME: scratch,
    LANG: "C.UTF-8",
    HANDBACK_HOME: home,
    PORT: String(port),
    ...options.environment,
    PATH: pathFor(queue, options.environment?.PATH ?? BARE_PATH),
  };
  writeProfile(scratch, environment.PATH);
  const launch = (program: string[], words: string[], { input, cwd = scratch, ...more }: CommandOptions = {}) =>
    startProgram(node, [...program, ...words], {
      ...user,
      input,
      cwd,
      env: { ...environment, ...more.environment },
    });
  let server: RunningProgram | undefined;
  const relays: RunningProgram[] = [];
  let relayStarted: Promise<unknown> | undefined;

  const system = {
    url: `http://localhost:${port}`,
    port,
    /** HANDBACK_HOME. */
    home,
    environment,
    programs,
    /** What the latest start printed: the link that claims the server or, once it has an account, its address. */
    firstRunLink: "",
    /** All that the latest start has printed so far. */
    output: () => `${server?.output.stdout}${server?.output.stderr}`,
    pid: () => server?.child.pid as number,
    /** A command gives a starting relay only a few seconds, so this first waits until the relay has tried its server. */
    async handback(words: string[], given?: CommandOptions): Promise<Result> {
      await relayStarted;
      return launch([programs.relay], words, given).finished;
    },
    /** `handback run`, for a system whose server has no relay of its own. */
    launchRelay(given?: CommandOptions): RunningProgram {
      const relay = launch([programs.relay], ["run"], given);
      relays.push(relay);
      relayStarted = relay.waitFor(/connected to|not paired/i).catch(() => {});
      return relay;
    },
    cloud: (words: string[], given?: CommandOptions) =>
      launch([...(options.isOptimised ? [] : WITHOUT_OPTIMISING_WASM), programs.cloud], words, given).finished,

    async start(): Promise<void> {
      server = launch([...(options.isOptimised ? [] : WITHOUT_OPTIMISING), programs.cloud], args);
      system.firstRunLink = (await server.waitFor(/https?:\/\/[^\s"]+(?=[\s"])/))[0];
    },

    /** Ends the server as Ctrl-C does, or by another signal. Its data stays, and so do running agents. */
    async halt(signal: NodeJS.Signals = "SIGINT"): Promise<Result | undefined> {
      server?.child.kill(signal);
      return server?.finished;
    },

    async restart(signal?: NodeJS.Signals): Promise<void> {
      await system.halt(signal);
      await system.start();
    },

    /** Ends the relays, the agents and the server, and removes the data. */
    async stop(): Promise<void> {
      for (const { child } of relays) child.kill();
      await Promise.all(relays.map(({ finished }) => finished));
      if (existsSync(join(home, "relay"))) await system.handback(["stop", "--all"]);
      await system.halt();
      // A killed relay's git may still be writing. Unlike rmSync, this lists the folder again at each try.
      await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return system;
}

function pathFor(queue: "redis" | "postgres", path: string): string {
  const folders = path.split(delimiter);
  if (!folders.includes(DESKTOP_STAND_INS)) throw new Error("A system's PATH must end in BARE_PATH.");
  if (queue === "postgres") return folders.map(withoutRedis).join(delimiter);
  return [...new Set([...folders, dirname(requireService("redis"))])].join(delimiter);
}

const copies = new Map<string, string>();

/** The folder itself or, if it holds a Redis, one with links to everything else in it. */
function withoutRedis(folder: string): string {
  if (!REDIS_PROGRAMS.some((name) => existsSync(join(folder, name)))) return folder;
  const real = realpathSync(folder);
  const made = copies.get(real);
  if (made && existsSync(made)) return made;
  const copy = makeScratchFolder("path");
  copies.set(real, copy);
  for (const name of readdirSync(folder)) {
    if (!REDIS_PROGRAMS.includes(name)) symlinkSync(join(folder, name), join(copy, name));
  }
  return copy;
}
