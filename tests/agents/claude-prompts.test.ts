// The real Claude Code's permission prompts, answered through a real relay and in its terminal.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openWorkbench } from "../relay/workbench.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { startTestCloud } from "../support/cloud.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { startWebProxy } from "../support/web-proxy.ts";
import { SLOW } from "./bench.ts";
import { openPromptDesk } from "./prompt-desk.ts";

test("the first answer to a prompt counts, and counts for that prompt alone", SLOW, async () => {
  const cloud = await startTestCloud();
  onTestFinished(() => cloud.close());
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const folder = makeScratchFolder();
  const claude = makeClaudeCodeHome({ modelUrl: model.url, trustedFolders: [folder], askBeforeEdits: true });
  // A proxy that only Claude Code's own settings name must not get the hook's calls either.
  const proxy = await startWebProxy();
  const userSettings = join(claude.home, ".claude", "settings.json");
  const { env, ...rest } = JSON.parse(readFileSync(userSettings, "utf8"));
  const proxied = { ...env, http_proxy: proxy.url, no_proxy: "mine.invalid", NO_PROXY: "mine.invalid" };
  writeFileSync(userSettings, JSON.stringify({ ...rest, env: proxied }));
  const bench = await openWorkbench(cloud, { folder, environment: claude.environment });
  const browserKey = await bench.linkBrowser();
  let agent;
  model.script((given) => {
    agent = given;
    return new Promise(() => {});
  });
  await bench.order(bench.user.ctx, await bench.addTask(), browserKey);
  await expect.poll(() => agent, SLOW).toBeDefined();

  const { paths, id, waiting, promptFor, order, give, pressUntil } = await openPromptDesk(bench, browserKey);
  const hasRun = (name: string) => existsSync(join(folder, name));

  // Only the owner, with proof, for exactly what was shown.
  const allowed = agent.runCommand("touch secret-allowed");
  const first = await promptFor("secret-allowed");
  expect(first.tool).toBe("Bash");
  expect(await bench.order(bench.user.ctx, await order(first, { verdict: "allow" }))).toMatchObject({
    state: "refused",
  });
  expect(await give({ ...first, input: '{"command":"ls"}' }, "allow")).toMatchObject({ state: "refused" });
  const settings = JSON.parse(readFileSync(join(paths.runs, id, "settings.json"), "utf8"));
  expect(proxy.asked.filter((line) => line.includes("127.0.0.1"))).toEqual([]);
  expect(settings.env.NO_PROXY).toBe("mine.invalid,127.0.0.1");
  const [{ url, headers }] = settings.hooks.PermissionRequest[0].hooks;
  const body = JSON.stringify({ tool_name: "ExitPlanMode", tool_input: {}, promptId: first.id, verdict: "allow" });
  expect((await fetch(url, { method: "POST", body })).status).toBe(401);
  expect(await (await fetch(url, { method: "POST", headers, body })).json()).toEqual({});

  // It outlives the relay.
  await bench.killRelay();
  await expect.poll(waiting).toEqual([]);
  await bench.startRelay();
  expect(await promptFor("secret-allowed")).toEqual(first);
  expect(hasRun("secret-allowed")).toBe(false);
  expect(await give(first, "allow")).toMatchObject({ state: "done" });
  await allowed;
  expect(hasRun("secret-allowed")).toBe(true);

  // An old answer does nothing for the same command asked again.
  const denied = agent.runCommand("touch secret-allowed");
  await expect.poll(async () => (await waiting()).map((prompt) => prompt.id === first.id)).toEqual([false]);
  expect(await give(first, "allow")).toMatchObject({ state: "failed" });
  await give((await waiting())[0], "deny");
  expect((await denied).text).toContain("The user denied this");

  // A yes in the terminal takes it away while the command still runs.
  const running = agent.runCommand("touch secret-here; until test -e go; do sleep 0.1; done");
  const here = await promptFor("secret-here");
  await pressUntil("\r", () => hasRun("secret-here"));
  await expect.poll(waiting).toEqual([]);
  expect(await give(here, "deny")).toMatchObject({ state: "failed" });
  writeFileSync(join(folder, "go"), "");
  await running;

  // Of several at once, each gets its own answer.
  const files = ["secret-one", "secret-two"].map((name) => join(claude.home, name));
  for (const file of files) writeFileSync(file, "Contents");
  const reads = agent.callTools(files.map((file_path) => ["Read", { file_path }]));
  const [one, two] = [await promptFor("secret-one"), await promptFor("secret-two")];
  await give(two, "allow");
  await give(one, "deny");
  expect((await reads).map(({ text }) => text.includes("Contents"))).toEqual([false, true]);

  // Its own question takes answers, and no plain yes.
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const asked = agent.callTool("AskUserQuestion", {
    questions: [{ question: "Which colour?", header: "Colour", multiSelect: false, options }],
  });
  const question = await promptFor("Which colour?");
  expect(await give(question, "allow")).toMatchObject({ state: "failed" });
  expect(await give(question, "allow_for_session")).toMatchObject({ state: "failed" });
  await give(question, "answer", ["Green, please"]);
  expect((await asked).text).toContain('"Which colour?"="Green, please"');

  // Allowed for the session, the same is not asked again, and no settings are written.
  const configuration = claude.snapshotConfiguration();
  const lasting = agent.runCommand("git init secret-lasting");
  const offered = await promptFor("secret-lasting");
  expect(offered.forSession).toEqual([expect.stringMatching(/^Use Bash for git init/)]);
  expect(await give({ ...offered, forSession: ["Nothing"] }, "allow_for_session")).toMatchObject({ state: "refused" });
  await give(offered, "allow_for_session");
  await lasting;
  expect((await agent.runCommand("git init secret-lasting")).text).toContain("Reinitialized");
  expect(claude.snapshotConfiguration()).toEqual(configuration);

  // With no cloud the terminal's dialog works.
  const offline = agent.runCommand("touch secret-offline");
  await promptFor("secret-offline");
  bench.line.set("cut");
  await expect.poll(waiting).toEqual([]);
  expect(hasRun("secret-offline")).toBe(false);
  await pressUntil("\r", () => hasRun("secret-offline"));
  await offline;
  bench.line.set("up");

  void agent.runCommand("touch secret-interrupted");
  await promptFor("secret-interrupted");
  expect(await waiting()).toHaveLength(1);
  await pressUntil("\x1b", async () => (await waiting()).length === 0);
  expect(hasRun("secret-interrupted")).toBe(false);

  const kept = await cloud.sql(
    "SELECT to_jsonb(c) FROM commands c UNION ALL SELECT to_jsonb(e) FROM security_events e",
  );
  expect(JSON.stringify(kept) + bench.log()).not.toContain("secret-");
});
