// Each real CLI, launched by a real relay, stops without handing back, is heard of, and is got going again.
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { pushAddress, subscribe } from "../../apps/cloud/src/core/notifications/subscriptions.ts";
import { createPushSender } from "../../apps/cloud/src/platform/network/web-push.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { openWorkbench } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { startPushService } from "../support/push-service.ts";
import { makeRepository } from "../support/repository.ts";
import { PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";

const [cloud, pushes] = await Promise.all([startTestCloud(), startPushService()]);
cloud.services.push = createPushSender(cloud.services.keys, cloud.url, pushes.network);
afterAll(async () => {
  await cloud.close();
  pushes.close();
});

const FAULTS = [
  [400, "waiting_error", "hit an API error"],
  [401, "waiting_sign_in", "needs you to sign its agent in"],
  [429, "waiting_limit", "hit a usage limit"],
] as const;

test("a quiet turn and each error of the model reach the Inbox and a push, and a reply restarts it", SLOW, () =>
  stopAndRestart(AGENTS.filter((agent) => agent !== "pi")),
);

// Pi needs a newer Node.
test("the same holds for Pi", { ...SLOW, tags: ["services"] }, () => stopAndRestart(["pi"]));

async function stopAndRestart(agents: Agent[]) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const { environment } = makeAgentHome({ modelUrl: model.url, agents, trustedFolders: [folder] });
  const bench = await openWorkbench(cloud, { environment, folder });
  const { ctx } = bench.user;
  const browserKey = await bench.linkBrowser();
  const phone = pushes.addDevice();
  await subscribe(ctx, pushAddress.parse(phone.address));
  const patiently = (read) => expect.poll(read, { timeout: PATIENCE_MILLISECONDS });

  const heard = [];
  const runs = model.script(async (script) => {
    const [task] = /DEV-\d+/.exec(script.firstMessage);
    await script.callTool("start_task", { task });
    await script.say("Shall I use A or B?");
    const answer = await script.nextMessage();
    // A message that is not typed can reach the model before the relay has heard that a turn has begun.
    const records = () => readRecords(relayPaths(bench.system.home), console.error);
    await patiently(() => records().find(({ brief }) => brief.key === task).activity).toBe("working");
    heard.push(answer.trim());
    await script.say("A it is.");
    await patiently(() => script.lastRequest.userMessages.join("\n")).toContain("The limit is raised.");
    await script.callTool("finish_task", { task, summary: "Used A." });
    await script.say("All done.");
  });
  const sessions = [];
  for (const agent of agents) {
    const start = { ...(await bench.addTask()), agent };
    sessions.push({ agent, task: start.task.key, id: (await bench.order(ctx, start, browserKey)).sessionId });
  }
  const inbox = async () =>
    Object.fromEntries(
      (await getInbox(ctx)).items.map(({ kind, session }) => [session.agent, [kind, session.activity]]),
    );
  async function allReach(kind: string, activity: string | null, words: string) {
    await patiently(inbox).toEqual(Object.fromEntries(agents.map((agent) => [agent, [kind, activity]])));
    const titles = sessions.map(({ task }) => `${task} ${words}`);
    await patiently(() => phone.read().map(({ title }) => title)).toEqual(expect.arrayContaining(titles));
  }
  const reply = (text: string) => Promise.all(sessions.map(({ id }) => bench.sendMessage(browserKey, id, text)));

  await allReach("quiet", "idle", "has gone quiet");
  await reply("Use A.");
  await patiently(() => heard).toEqual(agents.map(() => "Use A."));
  await patiently(async () => (await bench.json("sessions")).map(({ activity }) => activity)).toEqual(
    agents.map(() => "idle"),
  );

  for (const [status, activity, words] of FAULTS) {
    model.failsWith = status;
    const carryOn = ({ id }) => bench.order(ctx, { type: "carry_on", sessionId: id }, browserKey);
    expect(await Promise.all(sessions.map(carryOn))).toMatchObject(agents.map(() => ({ state: "done", reason: null })));
    await allReach("stuck", activity, words);
  }
  model.failsWith = undefined;
  await reply("The limit is raised.");
  await runs.finished(agents.length);
  await allReach("review", null, "is in review");
}
