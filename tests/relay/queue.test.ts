// A real relay works through queues in a git repository. Its server is a stand-in, so that the tests choose each answer.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeSummary, summarizeQueue } from "@handback/protocol/queue/summary";
import { Refusal } from "@handback/protocol/refusal";
import { expect, onTestFinished, test } from "vitest";
import { inhibitorsFor } from "../../apps/relay/src/awake/inhibitors.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { prepareSystem } from "../support/system.ts";
import { FOR_QUEUE, followQueue, queueOf } from "./stand-in-queue.ts";
import { startStandInServer } from "./stand-in-server.ts";

/** It notes the task that it was launched for, and stays, so that the test can speak as its agent. */
const SCRIPT = `#!/bin/sh
echo $$ > "$HOME/pid"
basename "$PWD" >> "$HOME/launches"
exec sleep 600
`;
const INHIBITOR = `#!/bin/sh
touch "$HOME/awake"; echo awake; cat; rm "$HOME/awake"
`;
const AUTHENTICATOR = { id: "AAAA", name: "Phone" };
const project = { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" };

function startOf(number: number, ...waitsFor: number[]) {
  const task = { id: randomUUID(), key: `DEV-${number}`, title: "Greet", description: "", doneWhen: [], reply: null };
  const buildsOn = waitsFor.map((other) => `DEV-${other}`);
  return { type: "start", project, task, agent: "claude", where: "terminal", buildsOn } as const;
}

async function setUp(remoteStart: string) {
  const server = await startStandInServer();
  const queue = followQueue(server);
  const { folder } = makeRepository();
  const user = makeClaudeCodeHome({ modelUrl: server.url, trustedFolders: [folder], claude: { script: SCRIPT } });
  const inhibitor = join(user.home, ".local/bin", inhibitorsFor()[0].program);
  rmSync(inhibitor, { force: true });
  writeFileSync(inhibitor, INHIBITOR, { mode: 0o755 });
  const system = await prepareSystem({ environment: user.environment });
  const paths = relayPaths(system.home);
  const handback = (...words: string[]) => outputOf(system.handback(words));
  server.paired.authenticators.push(AUTHENTICATOR);
  server.answers.ensure_project = { project, created: true };
  await handback("pair", server.url, "CODE", "--remote-start", remoteStart);
  let relay = system.launchRelay();
  onTestFinished(system.stop);
  await handback("project", "add", folder, "--key", "DEV");
  const recordOf = (task: string) => readRecords(paths, console.error).find(({ brief }) => brief?.key === task);
  const send = (action) => server.deliver(server.write(action), { authenticator: AUTHENTICATOR.id });
  const launchFile = join(user.home, "launches");
  const launches = () => (existsSync(launchFile) ? readFileSync(launchFile, "utf8").split("\n").slice(0, -1) : []);

  async function as(task: string) {
    await expect.poll(() => recordOf(task)?.process, FOR_QUEUE).toBe("live");
    const file = join(paths.runs, recordOf(task).commandId, "mcp.json");
    const { url, headers } = JSON.parse(readFileSync(file, "utf8")).mcpServers.handback;
    const agent = await connectAgent(url, headers.Authorization.replace("Bearer ", ""));
    onTestFinished(() => agent.client.close());
    await agent.call("start_task", { task });
    return agent;
  }

  return {
    ...{ server, queue, folder, paths, handback, recordOf, launches, send, as },
    signalLatestAgent: () => process.kill(Number(readFileSync(join(user.home, "pid"), "utf8")), "SIGTERM"),
    isAwake: () => existsSync(join(user.home, "awake")),
    done: async (action) => expect(await send(action)).toMatchObject({ state: "done" }),
    async handBack(task: string, file: string, outcome = "done") {
      const agent = await as(task);
      writeFileSync(join(taskWorktree(folder, task), file), task);
      await agent.call("finish_task", { task, summary: "Here.", outcome });
    },
    /** Kills the relay, and for a reboot the keeper too. */
    async restart({ isReboot = false } = {}) {
      relay.child.kill("SIGKILL");
      await relay.finished;
      server.facts.length = 0;
      const processes = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
      const keeper = processes.find((entry) => entry.endsWith(`keeper.js ${system.home}`));
      if (isReboot) process.kill(Number.parseInt(keeper, 10), "SIGKILL");
      relay = system.launchRelay();
      await relay.waitFor(/Connected to/);
    },
  };
}

test("a task starts on passed work, and one that fails or asks holds only its dependents until its person acts", async () => {
  const { queue, folder, handback, recordOf, launches, done, send, as, handBack } = await setUp("auto");
  await handback("project", "set", "DEV", "check.test", "test ! -e broken");
  await handback("project", "set", "DEV", "check-rounds", "0");
  const starts = [startOf(1), startOf(2, 1), startOf(3), startOf(4, 3), startOf(5), startOf(6, 2), startOf(7, 6)];
  await done({ ...queueOf(...starts), atOnce: 2 });
  await queue.shows("running prerequisites running prerequisites place prerequisites prerequisites");

  await handBack("DEV-1", "first");
  await queue.shows("passed running running prerequisites place prerequisites prerequisites");
  await handBack("DEV-2", "second", "partial");
  expect(readFileSync(join(taskWorktree(folder, "DEV-2"), "first"), "utf8")).toBe("DEV-1");
  await handBack("DEV-3", "broken");
  void (await as("DEV-5")).call("ask_user", { task: "DEV-5", question: "Which?" }).catch(() => undefined);
  // This server calls every entry free.
  await queue.shows("passed partial failed_checks unproven answer unproven prerequisites");
  expect(queue.state().isAtRest).toBe(true);
  expect(describeSummary(summarizeQueue(queue.state().entries))).toBe(
    "1 passed, 1 failed its checks, 4 need you, 1 is waiting",
  );

  const task = { ...starts[2].task, reply: { kind: "changes", text: "Mend it" } };
  const { sessionId } = recordOf("DEV-3");
  await done({ type: "send_back", project, task, agent: "claude", sessionId, reportId: randomUUID() });
  await queue.shows("passed partial running prerequisites answer unproven prerequisites");
  rmSync(join(taskWorktree(folder, "DEV-3"), "broken"));
  await handBack("DEV-3", "third");
  await done({ ...queueOf(starts[5]), entries: [{ start: starts[5], met: ["DEV-2"], revision: "2" }] });
  await queue.shows("passed partial passed running answer running prerequisites");
  await expect.poll(() => launches().sort().join(" "), FOR_QUEUE).toBe("dev-1 dev-2 dev-3 dev-3 dev-4 dev-5 dev-6");

  await expect.poll(() => queue.entry("DEV-4").sessionId).toBeDefined();
  const removal = { type: "remove_queued", entryIds: [queue.entry("DEV-4").id] };
  expect(await send(removal)).toMatchObject({ reason: expect.stringContaining("Stop its session instead") });
  await done({ type: "stop_queue" });
  await queue.shows("passed partial passed removed removed removed removed");
  await expect.poll(() => [4, 5, 6].map((number) => recordOf(`DEV-${number}`).state)).toEqual(Array(3).fill("stopped"));
}, 300_000);

test("a stop calls off running checks, and keeps their handed-back task in the queue", async () => {
  const { queue, handback, recordOf, done, handBack } = await setUp("auto");
  await handback("project", "set", "DEV", "check.test", "sleep 600");
  await done(queueOf(startOf(1), startOf(2, 1)));
  await handBack("DEV-1", "first");
  await expect.poll(() => recordOf("DEV-1").checks, FOR_QUEUE).toBeDefined();
  await done({ type: "stop_queue" });
  await queue.shows("failed_checks removed");
}, 180_000);

test("a crash at the claim and a reboot lose and double nothing", async () => {
  const { server, queue, recordOf, launches, done, as, handBack, restart, isAwake } = await setUp("auto");
  const { claim_run } = server.answers;
  delete server.answers.claim_run;
  await done(queueOf(startOf(1), startOf(2, 1), startOf(3, 2)));
  await expect.poll(queue.claims).toHaveLength(1);
  await expect.poll(isAwake).toBe(true);
  server.answers.claim_run = claim_run;
  await restart();
  await as("DEV-1");
  await expect.poll(launches, FOR_QUEUE).toEqual(["dev-1"]);
  const { id } = queue.entry("DEV-1");
  expect(queue.claims()).toMatchObject(Array(2).fill({ commandId: id, queued: { revision: "1" } }));

  const { sessionId, conversationId } = recordOf("DEV-1");
  await restart({ isReboot: true });
  await expect.poll(launches, FOR_QUEUE).toEqual(["dev-1", "dev-1"]);
  expect(recordOf("DEV-1")).toMatchObject({ sessionId, conversationId, run: 2 });

  await done({ type: "pause_queue" });
  await handBack("DEV-1", "first");
  await restart();
  await queue.shows("unchecked paused prerequisites");
  await done({ type: "resume_queue" });
  await as("DEV-2");
  await expect.poll(launches, FOR_QUEUE).toHaveLength(3);

  server.answers.claim_run = () => {
    throw new Refusal("conflict", "It has moved on.");
  };
  await restart({ isReboot: true });
  await queue.shows("unchecked stopped unproven");
  expect(queue.entry("DEV-2").problem).toMatch(/was not resumed.*It has moved on/);
  expect(launches()).toEqual(["dev-1", "dev-1", "dev-2"]);
}, 300_000);

test("a terminal is kept for a reviewer, a killed agent is resumed, and a start by hand is followed", async () => {
  const { queue, handback, launches, done, as, handBack, signalLatestAgent } = await setUp("auto");
  await handback("config", "set", "max-sessions", "2");
  await handback("project", "set", "DEV", "reviewer", "claude");
  const starts = [startOf(1), startOf(2), startOf(3, 2)];
  await done(queueOf(...starts));
  await as("DEV-1");
  await queue.shows("running max_sessions prerequisites");

  await expect.poll(launches).toEqual(["dev-1"]);
  signalLatestAgent();
  await expect.poll(launches).toEqual(["dev-1", "dev-1"]);

  await done(starts[1]);
  await queue.shows("running running prerequisites");
  await handback("project", "set", "DEV", "reviewer", "off");
  await handback("config", "set", "max-sessions", "3");
  await handBack("DEV-2", "by-hand");
  await queue.shows("running unchecked running");
  await expect.poll(launches).toEqual(["dev-1", "dev-1", "dev-2", "dev-3"]);
}, 180_000);

test("a queue waits once for its owner, and then for whatever the server, the settings or the pairing say", async () => {
  const { server, queue, paths, handback, launches, send, done } = await setUp("ask");
  const starts = [1, 2, 3, 4].map((number) => startOf(number));
  const idOf = (number: number) => starts[number - 1].task.id;

  async function allow(action) {
    const id = randomUUID();
    server.post(server.write(action, { id }), { authenticator: AUTHENTICATOR.id });
    await expect.poll(() => server.facts.some((fact) => fact.type === "request" && fact.request.id === id)).toBe(true);
    expect(queue.state()?.entries.at(-1).key).not.toBe(action.entries.at(-1).start.task.key);
    await handback("allow", id.slice(0, 8));
  }

  expect(await send(queueOf(starts[0], { ...starts[1], base: "lost" }))).toMatchObject({
    reason: expect.stringContaining("Nothing was queued, since DEV-2 could not start"),
  });

  // DEV-1 is edited between the server's answer and the claim, and DEV-2 is refused for good.
  const { claim_run } = server.answers;
  server.answers.claim_run = ({ taskId }) => {
    if (taskId === idOf(1)) queue.holds.set(taskId, { type: "edited" });
    throw new Refusal("conflict", "No.");
  };
  queue.holds.set(idOf(3), { type: "taken" }).set(idOf(4), { type: "prerequisites", keys: ["OPS-1"] });
  await allow(queueOf(...starts));
  await queue.shows("edited failed_start taken prerequisites");
  expect([queue.entry("DEV-2").problem, launches()]).toEqual(["No.", []]);

  // The first claim of DEV-4 meets a hold that is over at once.
  server.answers.claim_run = () => {
    server.answers.claim_run = claim_run;
    throw new Refusal("conflict", "An order is on its way.");
  };
  await handback("config", "set", "remote-start", "refuse");
  queue.holds.set(idOf(3), { type: "drop", cause: "canceled" }).delete(idOf(4));
  server.send({ type: "queue_nudge" });
  await queue.shows("trust failed_start dropped trust");
  await done({ type: "remove_queued", entryIds: [queue.entry("DEV-1").id] });
  queue.holds.clear();
  await handback("config", "set", "remote-start", "ask");
  await expect.poll(launches, FOR_QUEUE).toEqual(["dev-4"]);
  await queue.shows("removed failed_start dropped running");

  // Stopping every session must not merely make room for the next.
  await allow({ ...queueOf(startOf(5)), atOnce: 1 });
  await queue.shows("removed failed_start dropped running place");
  await handback("stop", "--all");
  await queue.shows("removed failed_start dropped stopped paused");

  server.answers.unpair = null;
  await handback("unpair");
  await expect.poll(() => existsSync(paths.queue)).toBe(false);
}, 300_000);
