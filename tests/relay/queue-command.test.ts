// `handback queue` and `queue_tasks`, through a real relay and server.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { SESSION_VARIABLE } from "../../apps/relay/src/keeper/contract.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { openTerminal } from "../support/terminal.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const SLOW = { timeout: 180_000 };
const PATIENT = { timeout: 60_000 };

async function withQueue() {
  const team = await openTeam(cloud);
  const queue = (...words: string[]) => outputOf(team.run("queue", ...words));
  const states = async () =>
    (await team.json("queue", "list")).entries.map(({ key, description }) => `${key}: ${description}`);
  return { ...team, queue, states };
}

test("the command shows what it approves, and queues all that was named or nothing", SLOW, async () => {
  const { queue, states, system, ...team } = await withQueue();
  await team.addTask({ description: "First line\nQueued 9 tasks.\u202E" });
  await team.addTask({ waits_for: ["DEV-1"] });
  await team.user.agent.call("create_task", { project: "DEV", title: "Sign", done_by: "human" });
  await expect(queue("add", "DEV-1", "DEV-3")).rejects.toThrow("Nothing was queued, since DEV-3 cannot be.");
  await expect(queue("add", "DEV-2", "--with-prerequisites")).rejects.toThrow("To queue DEV-1 too, add: --yes");
  await expect(queue("add", "DEV-1", "--at-once", "0")).rejects.toThrow("--at-once takes a number from 1");
  await expect(queue("add", "DEV-1", "--at", "in 8 days")).rejects.toThrow("begins within 7 days");
  const words = [system.programs.relay, "queue", "add", "DEV-1"];
  const inSession = { env: { ...system.environment, [SESSION_VARIABLE]: "1" } };
  expect((await startProgram(process.execPath, words, inSession).finished).stderr).toContain("inside a session");
  const terminal = openTerminal(process.execPath, words, { cwd: team.folder, env: system.environment });
  onTestFinished(terminal.close);
  await expect.poll(terminal.screen, PATIENT).toContain("Queue 1 task?");
  terminal.type("n\r");
  expect(await terminal.exited).toBe(1);
  expect(await states()).toEqual([]);

  const shown = await queue("add", "DEV-2", "--with-prerequisites", "--yes", "--at", "in 2 hours", "--model", "opus");
  expect(shown).toMatch(/1\. DEV-1 .*opus[\s\S]*\| Queued 9 tasks\.\\u\{202e\}[\s\S]*2\. DEV-2 .*builds on DEV-1/);
  await expect.poll(states, PATIENT).toEqual([expect.stringMatching(/^DEV-1: Begins at/), "DEV-2: Waits for DEV-1"]);
  expect(await outputOf(team.run("status"))).toMatch(/Queue +2 are waiting/);
  await expect(queue("remove", "DEV-2", "DEV-3")).rejects.toThrow('"DEV-3" is not in the queue');
  await queue("remove", "dev-2");
  expect((await states())[1]).toBe("DEV-2: Removed");
  expect(team.records()).toEqual([]);
});

test("stopping every session pauses the queue, which goes on when it is resumed", SLOW, async () => {
  const { queue, states, ...team } = await withQueue();
  await team.addTask();
  await team.addTask();
  const live = () => team.records().flatMap(({ brief, process }) => (process === "live" ? brief.key : []));
  await queue("add", "DEV-1", "DEV-2", "--at-once", "1");
  await expect.poll(live, PATIENT).toEqual(["DEV-1"]);
  expect((await team.run("stop", "--all")).stderr).toContain("The queue is paused");
  await expect.poll(states, PATIENT).toEqual([expect.not.stringContaining("Running"), "DEV-2: The queue is paused"]);
  await queue("resume");
  await expect.poll(live, PATIENT).toEqual(["DEV-2"]);
  await queue("stop");
  await expect.poll(live, PATIENT).toEqual([]);
  await expect(queue("pause")).rejects.toThrow("nothing left to pause");
});

test("an agent's queue waits for the owner whatever the settings are, and starts once allowed", SLOW, async () => {
  const { states, system, ...team } = await withQueue();
  await team.set("remote-start", "auto");
  await team.set("two-factor", "off");
  await team.addTask({ description: "The exact text" });
  await team.addTask({ waits_for: ["DEV-1"] });
  const client = new Client({ name: "test", version: "1" });
  const args = [system.programs.relay, "mcp"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: team.folder, env: system.environment }),
  );
  onTestFinished(() => client.close());
  await client.callTool({ name: "queue_tasks", arguments: { tasks: ["DEV-1"] } });
  expect(await team.answer("deny")).toMatchObject({ type: "queue" });

  const agent = await team.newAgent();
  const proposal = { tasks: ["DEV-2"], with_prerequisites: true, at_once: 2 };
  expect(await agent.call("queue_tasks", proposal)).toContain("DEV-1, DEV-2. It waits for the user");
  expect(await agent.refusal("queue_tasks", proposal)).toContain("already waiting");
  expect(await outputOf(team.run("requests"))).toMatch(/Queue 2 tasks[\s\S]*At once +2[\s\S]*\| The exact text/);
  expect(await states()).toEqual([]);
  await team.json("allow", (await team.nextRequest()).id);
  await expect.poll(states, PATIENT).toEqual(["DEV-1: Running", "DEV-2: Waits for DEV-1"]);
});
