// Which mode a real CLI is in, and the question before one real Claude Code drives a less guarded one.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { AGENT_ADAPTERS } from "../../apps/relay/src/agents/adapters.ts";
import { statusLineOf } from "../../apps/relay/src/agents/read-modes.ts";
import { requireKeeper } from "../../apps/relay/src/keeper/client.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { openWorkbench } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { openPage } from "../support/wire.ts";
import { openBench, SLOW } from "./bench.ts";

const SHIFT_TAB = "\x1b[Z";
const cloud = await startTestCloud();
afterAll(() => cloud.close());

test(
  "Claude Code is asked about by the mode that it is in, which is auto unless someone changes it",
  SLOW,
  async () => {
    const model = await startScriptedModel();
    onTestFinished(() => model.close());
    model.script(async (agent) => {
      await agent.say("Hello.");
      await agent.nextMessage();
      await agent.say("Hello again.");
    });
    const { folder } = makeRepository();
    const { home, environment } = makeAgentHome({ modelUrl: model.url, agents: ["claude"], trustedFolders: [folder] });
    const file = join(home, ".claude/settings.json");
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), permissions: undefined }));
    const { json, system, user } = await openWorkbench(cloud, { environment, folder });
    const paths = relayPaths(system.home);

    async function start() {
      const { session } = await json("new");
      const { commandId: id } = readRecords(paths, console.error).find(({ sessionId }) =>
        sessionId.startsWith(session),
      );
      const viewer = await requireKeeper(paths);
      viewer.serve({ reset: () => {}, ended: () => viewer.close() });
      await viewer.call("watch", { id });
      const shows = (words: string) =>
        expect.poll(async () => (await viewer.call("read", { id, lines: 60 })).lines.join("\n"), SLOW).toContain(words);
      await shows("auto mode on");
      const { url, headers } = JSON.parse(readFileSync(join(paths.runs, id, "mcp.json"), "utf8")).mcpServers.handback;
      const tools = await connectAgent(url, headers.Authorization.replace("Bearer ", ""));
      onTestFinished(() => tools.client.close());
      const switchTo = (words: string) => viewer.call("type", { text: SHIFT_TAB }).then(() => shows(words));
      return { ...tools, session, shows, switchTo };
    }
    const [lead, helper] = await Promise.all([start(), start()]);
    const message = { session: helper.session, text: "Go" };
    await lead.call("send_session_input", message);
    await helper.shows("Hello.");

    await lead.switchTo("manual mode on");
    expect(await lead.refusal("send_session_input", message)).toMatch(/^needs_confirmation: /);
    expect(await lead.refusal("create_session", { worktree: "default" })).toMatch(/^needs_confirmation: /);
    await helper.switchTo("manual mode on");
    await lead.call("send_session_input", message);
    await helper.shows("Hello again.");
    await helper.switchTo("accept edits on");
    expect(await lead.refusal("send_session_input", message)).toMatch(/^needs_confirmation: /);

    await json("stop", helper.session);
    const page = await openPage(cloud, user);
    onTestFinished(() => page.socket.close());
    const resuming = lead.refusal("start_session", { session: helper.session });
    await expect.poll(() => json("requests")).toHaveLength(1);
    const [{ id, action }] = await json("requests");
    expect(action.title).toContain("unasked, it may do what a model approves");
    await json("deny", id);
    expect(await resuming).toMatch(/^declined: /);
  },
);

async function begin(agent: "codex" | "copilot") {
  const { model, context, launch } = await openBench(agent, { permissionPrompts: true });
  model.script((script) => script.say("Hello."));
  const session = await launch({ firstMessage: "Begin." });
  await session.shows("Hello.");
  await session.reaches("idle");
  const { modes, transcriptFolder } = AGENT_ADAPTERS[agent];
  const recorded = async () =>
    (await modes.readRecord(transcriptFolder(context), session.conversationId()))?.autonomy.most;
  async function enter(command: string) {
    await session.press(`\x1b[200~${command}\x1b[201~`);
    await session.shows(command);
    await session.press("\r");
  }
  return { ...session, modes, recorded, enter };
}

test("Codex's record follows a change of its permissions", SLOW, async () => {
  const { recorded, enter, shows, press } = await begin("codex");
  expect(await recorded()).toBe("sandboxed");
  await enter("/permissions");
  await shows("Approve for me");
  await press("\x1b[B\r");
  await expect.poll(recorded).toBe("reviewed");
});

test("Copilot's status line and record follow a change of its permissions", SLOW, async () => {
  const { modes, recorded, enter, screen } = await begin("copilot");
  const shown = async () => modes.readStatusLine(statusLineOf((await screen()).split("\n"), "❯") ?? "")?.most;
  await expect.poll(shown).toBe("asks");
  await enter("/allow-all on");
  await expect.poll(() => Promise.all([shown(), recorded()])).toEqual(["anything", "anything"]);
});
