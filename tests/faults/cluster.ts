// Two built servers on one Postgres and one Redis, behind a proxy, and real relays that each dial out over a line.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Closers } from "../../apps/cloud/src/platform/closers.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { addOwner } from "../support/beside-server.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { outputOf, type RunningProgram, startProgram } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import { startRoundRobin } from "../support/round-robin.ts";
import { findFreePort, makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem, type System } from "../support/system.ts";
import { openLine } from "./line.ts";
import { startPostgres, startRedis } from "./services.ts";

export const ACCOUNT = { email: "owner@example.com", password: "a long enough password" };
const COMPUTERS = 3;
const STAND_IN = readFileSync(new URL("stand-in.sh", import.meta.url), "utf8");
/** Far longer than anything takes to come back by itself. */
const PATIENCE_MILLISECONDS = 90_000;
const LOG_LINES = 25;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** False if the condition did not come to hold. */
export async function comesTrue(condition: () => unknown): Promise<boolean> {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; Date.now() < deadline; await sleep(200)) {
    if (await condition()) return true;
  }
  return false;
}

/** A program that only the test may end. Any other end is added to `crashes`. */
function supervise(name: string, system: System, args: string[], ready: RegExp, crashes: string[]) {
  let current: RunningProgram | undefined;
  const runs: RunningProgram[] = [];
  const program = {
    isUp: false,
    async start() {
      const run = startProgram(process.execPath, args, { env: system.environment });
      current = run;
      runs.push(run);
      void run.finished.then(({ code, stderr }) => {
        if (current === run) crashes.push(`${name} ended by itself with ${code}: ${stderr.slice(-1000)}`);
      });
      await run.waitFor(ready);
      program.isUp = true;
    },
    async end(signal: NodeJS.Signals) {
      const run = current;
      current = undefined;
      program.isUp = false;
      run?.child.kill(signal);
      return run?.finished;
    },
    log() {
      const lines = runs.flatMap(({ output }) => (output.stdout + output.stderr).split("\n"));
      const notable = lines.filter((line) => line && !/: done\.$|ended: exited\.$/.test(line));
      return [`--- ${name}`, ...notable.slice(-LOG_LINES).map((line) => line.slice(0, 400))].join("\n");
    },
  };
  return program;
}

export function startCluster() {
  return Closers.guard(async (closers) => {
    const crashes: string[] = [];
    const postgres = await startPostgres();
    closers.add(() => postgres.stop());
    const redis = await startRedis();
    closers.add(() => redis.stop());

    // People come in at the first server, past the proxy, which would answer for it while /readyz fails.
    const front = await openLine(() => clouds[0].port);
    closers.add(front.close);
    const environment = {
      HANDBACK_URL: front.url,
      HANDBACK_SECRET: "made-up-".repeat(4),
      HANDBACK_DRAIN_SECONDS: "1",
      HANDBACK_LOG_LEVEL: "warn",
      DATABASE_URL: postgres.url,
      REDIS_URL: redis.url,
    };
    async function prepareCloud(name: string) {
      const system = await prepareSystem({ environment });
      const program = supervise(name, system, [system.programs.cloud, "serve"], /is serving/, crashes);
      closers.add(() => program.end("SIGKILL"));
      return Object.assign(program, { system, port: system.port, url: `http://127.0.0.1:${system.port}` });
    }
    const clouds = [await prepareCloud("server 1"), await prepareCloud("server 2")];
    await Promise.all(clouds.map((cloud) => cloud.start()));
    const proxyPort = await findFreePort();
    closers.add(startRoundRobin(proxyPort, [clouds[0].port, clouds[1].port]));

    const { workspaceId, token, pairingCodes } = await addOwner(clouds[0].system, ACCOUNT, COMPUTERS);
    const hosted = await connectAgent(`http://127.0.0.1:${proxyPort}/api/mcp`, token);
    await hosted.call("create_project", { name: "Faults", key: "DEV" });

    async function addComputer(index: number) {
      const name = `computer-${index + 1}`;
      let turn = index;
      const line = await openLine(() => (clouds[turn % 2].isUp ? clouds[turn % 2] : clouds[(turn + 1) % 2]).port);
      closers.add(line.close);
      // One makes a worktree for each task, which costs several times as much.
      const folder = index === 0 ? makeRepository({ "greeting.txt": "Hello\n" }).folder : makeScratchFolder();
      const user = makeClaudeCodeHome({ modelUrl: line.url, trustedFolders: [folder], claude: { script: STAND_IN } });
      const system = await prepareSystem({ environment: user.environment });
      const relay = supervise(name, system, [system.programs.relay, "run"], /is running/, crashes);
      closers.add(async () => {
        await relay.end("SIGKILL");
        await system.handback(["stop", "--all"]);
      });
      const trust = ["--remote-start", "auto", "--two-factor", "off"];
      await outputOf(system.handback(["pair", line.url, pairingCodes[index], "--name", name, ...trust]));
      await outputOf(system.handback(["project", "add", folder, "--key", "DEV"]));
      await outputOf(system.handback(["config", "set", "max-sessions", "200"]));
      await relay.start();
      const [notes, hold] = [join(user.home, "notes"), join(user.home, "hold")];
      return {
        ...{ name, line, relay, notesFile: notes, run: system.handback, paths: relayPaths(system.home) },
        /** Its next connection goes to the other server. */
        reroute: () => turn++,
        /** While held, its agents do not hand back. */
        hold: (isHeld: boolean) => (isHeld ? writeFileSync(hold, "") : rmSync(hold, { force: true })),
        notes: () => (existsSync(notes) ? readFileSync(notes, "utf8").split("\n").slice(0, -1) : []),
      };
    }
    const computers = await Promise.all(Array.from({ length: COMPUTERS }, (_, index) => addComputer(index)));

    async function untilConnected() {
      const ready = "SELECT 1 FROM computers WHERE gateway_id IS NOT NULL AND description->'agents' <> '[]'";
      if (await comesTrue(async () => (await postgres.sql(ready)).length === COMPUTERS)) return;
      throw new Error("Not every computer has connected.");
    }
    await untilConnected();

    return {
      ...{ postgres, redis, clouds, computers, hosted, token, workspaceId, crashes, untilConnected },
      url: front.url,
      /** What every stand-in has noted. */
      notes: () =>
        computers.flatMap(({ notes }) =>
          notes().map((line) => {
            const [task, session, what, ...details] = line.split(" ");
            return { task, session, what, details };
          }),
        ),
      logs: () => [...clouds, ...computers.map(({ relay }) => relay)].map((program) => program.log()).join("\n"),
      close: closers.close,
    };
  });
}
