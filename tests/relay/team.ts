// A workbench whose project is a git repository, with a plain program that takes messages in the CLI's place.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import type { TestCloud } from "../support/cloud.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { makeRepository } from "../support/repository.ts";
import { openPage } from "../support/wire.ts";
import { openWorkbench } from "./workbench.ts";

const PLAIN_AGENT = fileURLToPath(new URL("plain-agent.cjs", import.meta.url));

/** Where nothing reaps orphans, one that has ended stays as a zombie. */
export function isAlive(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

export async function openTeam(cloud: TestCloud, files?: Record<string, string>, variables?: Record<string, string>) {
  const repository = makeRepository(files);
  const bench = await openWorkbench(cloud, {
    folder: repository.folder,
    program: `exec node '${PLAIN_AGENT}'`,
    variables,
  });
  const { user, computerId } = bench;
  const paths = relayPaths(bench.system.home);
  const browserKey = await bench.linkBrowser();
  const { id, key, name } = (await bench.json("project", "list"))[0];
  const project = { id, workspaceId: user.ctx.workspaceId, key, name };
  const records = () => readRecords(paths, console.error);
  const recordOf = (session: string) => records().find(({ sessionId }) => sessionId.startsWith(session));
  /** Sends an order from a linked browser. */
  const here = (action) => bench.order(user.ctx, action, browserKey);

  /** Speaks as a running session, with its key. */
  async function as(session: string) {
    const file = join(paths.runs, recordOf(session).commandId, "mcp.json");
    const { url, headers } = JSON.parse(readFileSync(file, "utf8")).mcpServers.handback;
    const agent = await connectAgent(url, headers.Authorization.replace("Bearer ", ""));
    onTestFinished(() => agent.client.close());
    const json = async (tool: string, input?: object) => JSON.parse(await agent.call(tool, input));
    return { ...agent, json, session, sessionId: recordOf(session).sessionId };
  }

  async function nextRequest() {
    await expect.poll(() => listRequests(user.ctx)).toHaveLength(1);
    return (await listRequests(user.ctx))[0];
  }
  const noRequests = () => expect.poll(() => listRequests(user.ctx)).toEqual([]);

  return {
    ...{ ...bench, git: repository.git, paths, project, browserKey },
    ...{ records, recordOf, here, as, nextRequest, noRequests },
    messages: () => bench.callsOf("messages"),
    /** Starts a session with no task, as the user, and speaks as it. */
    async newAgent(worktree = "default") {
      return as((await here({ type: "new_session", project, worktree, agent: "claude" })).sessionId.slice(0, 8));
    },
    /** Starts a session on a new task, checks in, and speaks as it. */
    async agentOnTask() {
      const task = (await bench.addTask()).task.key;
      const agent = await as((await bench.json("start", task)).session);
      await agent.call("start_task", { task });
      return agent;
    },
    async openDashboard() {
      const page = await openPage(cloud, user);
      onTestFinished(() => page.socket.close());
      return page;
    },
    /** Answers the one request that comes, and returns what it asked. */
    async answer(type: "allow" | "deny") {
      const { id: requestId, action } = await nextRequest();
      expect(await here({ type, requestId, action })).toMatchObject({ state: "done" });
      await noRequests();
      return action;
    },
    /** The session as the server has it. */
    row: async (session: string) =>
      (await cloud.sql("SELECT * FROM sessions WHERE short_id = $1", [session.slice(0, 8)]))[0],
    /** What the server was last told of the computer. */
    described: async () =>
      (await cloud.sql("SELECT description FROM computers WHERE id = $1", [computerId]))[0].description,
  };
}
