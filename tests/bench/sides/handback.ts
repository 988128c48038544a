// The production build: a server on Postgres and Redis, and one computer that takes starts from elsewhere.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { BARE_PATH } from "../../support/desktop.ts";
import { outputOf, startProgram } from "../../support/program.ts";
import { makeRepository } from "../../support/repository.ts";
import { makeScratchFolder } from "../../support/scratch.ts";
import { killTree, processTree } from "../processes.ts";
import { until } from "../until.ts";
import { openSealedTerminal } from "./handback-viewer.ts";
import { startServer } from "./server.ts";
import { makeStandIn } from "./stand-in.ts";

const PROJECT = "BENCH";

export type Handback = Awaited<ReturnType<typeof startHandback>>;

export async function startHandback(closers: Closers, settings: Record<string, string> = {}) {
  const standIn = makeStandIn();
  const environment = { ...settings, SHELL: "/bin/sh", PATH: `${standIn.folder}:${BARE_PATH}` };
  const { system, account, admin, token, agent, cookie } = await startServer(closers, environment);
  const handback = (...words: string[]) => outputOf(system.handback(words));
  const { code } = await admin("pair-code");
  await handback("pair", "--remote-start", "auto", "--two-factor", "off", "--", system.url, code);

  // With a Node of its own, the computer's memory is not made smaller by pages shared with the server and the benchmark.
  const node = join(makeScratchFolder("node"), "node");
  copyFileSync(process.execPath, node);
  const relay = startProgram(node, [system.programs.relay, "run"], { env: system.environment, cwd: system.home });
  closers.add(() => killTree(relay.child.pid));
  await until("the relay's link", async () => (await system.handback(["status"])).code === 0);
  await handback("project", "add", makeRepository().folder, "--key", PROJECT);
  await handback("project", "set", PROJECT, "isolate", "off");

  return {
    system,
    account,
    /** A hosted agent's. */
    token,
    /** The header of a signed-in script. */
    cookie,
    /** The hosted agent. */
    agent,
    standIn,
    async startAgent(): Promise<number> {
      const made = await agent.call("create_task", { project: PROJECT, title: "Be measured" });
      const [task] = new RegExp(`${PROJECT}-\\d+`).exec(made);
      return standIn.timeStart(() => agent.call("start_session", { task }));
    },
    async stopSessions(): Promise<void> {
      await handback("stop", "--all");
    },
    async openTerminal() {
      const { session } = JSON.parse(await handback("new", "--project", PROJECT, "--agent", "shell", "--json"));
      return openSealedTerminal(system, cookie, session);
    },
    processes(): number[] {
      const agents = standIn.processes();
      return processTree(relay.child.pid).filter((pid) => !agents.includes(pid));
    },
  };
}
