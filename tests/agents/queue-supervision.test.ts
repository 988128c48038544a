// Real Claude Code works through a queue with nobody watching. It stops early, meets a limit and loses its sign-in.
import { carryOnMessage } from "@handback/protocol/sessions/guidance";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { prepareQueue } from "../../apps/cloud/src/core/queue/prepare-queue.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { openWorkbench } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import { type Script, startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const CARRY_ON = carryOnMessage(true);
/** One wait can span the end of one task, and the launch and several turns of the next. */
const patiently = (read) => expect.poll(read, { timeout: 2 * PATIENCE_MILLISECONDS });

/** Queues a task for each script, one at a time. A script begins once its agent has checked in and is seen to work. */
async function openQueue(scripts: Record<string, Script>) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const { environment } = makeAgentHome({ modelUrl: model.url, agents: ["claude"], trustedFolders: [folder] });
  const bench = await openWorkbench(cloud, { environment, folder });
  const { ctx } = bench.user;
  const browserKey = await bench.linkBrowser();
  const recordOf = (task) =>
    readRecords(relayPaths(bench.system.home), console.error).find(({ brief }) => brief?.key === task);
  const isWorking = (task) => patiently(() => recordOf(task).activity).toBe("working");
  model.script(async (agent) => {
    const [task] = /DEV-\d+/.exec(agent.firstMessage);
    await agent.callTool("start_task", { task });
    await isWorking(task);
    await scripts[task](agent);
  });
  const stored = async () =>
    (await cloud.sql("SELECT state FROM queues WHERE computer_id = $1", [bench.computerId]))[0]?.state;
  const words = async () => (await stored())?.entries.map((entry) => entry.reason?.type ?? entry.need ?? entry.state);
  return {
    ...{ model, bench, recordOf, isWorking, stored },
    here: (action) => bench.order(ctx, action, browserKey),
    async approve() {
      const tasks = Object.keys(scripts);
      for (const _ of tasks) await bench.addTask();
      const { workspaceId, entries } = await prepareQueue(ctx, { tasks });
      const action = { type: "queue", workspaceId, entries, atOnce: 1, hours: 24 } as const;
      expect(await bench.order(ctx, action, browserKey)).toMatchObject({ state: "done" });
    },
    /** One word for each entry: its reason, its need, or else its state. */
    shows: (...expected: string[]) => patiently(words).toEqual(expected),
    /** The sessions in the Inbox that have not handed back. */
    heldUp: async () =>
      (await getInbox(ctx)).items
        .filter(({ kind, session }) => session && kind !== "review")
        .map(({ kind, session }) => `${session.task.key} ${kind}`),
  };
}

async function handBack(agent, task) {
  await agent.callTool("finish_task", { task, summary: "It is done." });
  await agent.say("All done.");
}

test(
  "a limit pauses the agent until it resets, an early stop is carried on twice, and settled terminals close",
  SLOW,
  async () => {
    const heard = { "DEV-1": [], "DEV-2": [] };
    let isSeen = false;
    const queue = await openQueue({
      async "DEV-1"(agent) {
        agent.meetLimit(3);
        await agent.callTool("report_progress", { task: "DEV-1", message: "Halfway." });
        heard["DEV-1"] = agent.lastRequest.userMessages.slice(1);
        // The pause lasts until the model has answered again.
        await patiently(() => isSeen).toBe(true);
        await handBack(agent, "DEV-1");
      },
      async "DEV-2"(agent) {
        for (;;) {
          await agent.say("I shall stop here.");
          heard["DEV-2"].push(await agent.nextMessage());
          await queue.isWorking("DEV-2");
        }
      },
    });
    const { recordOf, shows, stored, heldUp, bench } = queue;
    await queue.approve();

    await patiently(async () => (await stored())?.pausedAgents).toMatchObject([{ agent: "claude", cause: "limit" }]);
    const { since, retryAt, tries } = recordOf("DEV-1").supervised.outage;
    // Without the time in the error, the first try would come after 15 seconds.
    if (tries === 0) expect(retryAt - since).toBeLessThanOrEqual(3000);
    expect((await stored()).entries[1].reason).toMatchObject({ type: "agent", cause: "limit" });
    expect(await heldUp()).toEqual([]);
    isSeen = true;

    await patiently(() => heard["DEV-2"].length).toBeGreaterThan(0);
    expect(heard["DEV-1"].join()).toContain(CARRY_ON);
    await patiently(() => recordOf("DEV-1")).toMatchObject({ process: "ended", state: "finished" });
    await shows("unchecked", "quiet");
    await patiently(heldUp).toEqual(["DEV-2 quiet"]);
    expect(heard["DEV-2"].map((message) => message.trim())).toEqual([CARRY_ON, CARRY_ON]);
    expect(await stored()).toMatchObject({ isAtRest: true, pausedAgents: [] });

    await bench.killRelay();
    await bench.startRelay();
    expect(recordOf("DEV-2")).toMatchObject({ process: "live", supervised: { carryOns: 2, left: { need: "quiet" } } });
  },
);

test("a lost sign-in holds the agent's other entries until the person has signed in and resumed", SLOW, async () => {
  const queue = await openQueue({
    async "DEV-1"(agent) {
      queue.model.failsWith = 401;
      await agent.callTool("report_progress", { task: "DEV-1", message: "Halfway." });
      await handBack(agent, "DEV-1");
    },
    "DEV-2": (agent) => handBack(agent, "DEV-2"),
  });
  await queue.approve();
  await queue.shows("sign_in", "agent");
  await patiently(queue.heldUp).toEqual(["DEV-1 stuck"]);
  expect(queue.recordOf("DEV-2")).toBeUndefined();

  queue.model.failsWith = undefined;
  expect(await queue.here({ type: "resume_queue" })).toMatchObject({ state: "done" });
  await queue.shows("unchecked", "unchecked");
});
