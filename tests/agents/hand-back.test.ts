// Each real CLI, launched on a task by a real relay, works a long task to its hand-back, behind a proxy.
// The rest is in contract.test.ts.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { expect, onTestFinished, test } from "vitest";
import { pairComputer, shareServer } from "../relay/computer.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import type { Agent as Script } from "../support/model/conversation.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { startWebProxy } from "../support/web-proxy.ts";
import { SLOW } from "./bench.ts";

/** Has characters that take more room as bytes or as JSON, and one very long line. Denser text would fill a model's context. */
const LONG_TASK = [
  ...Array.from({ length: 800 }, (_, index) => `${index}: "问候" 🌍 \\`),
  Array.from({ length: 2000 }, (_, index) => `Greet the world in language number ${index} without translating.`).join(
    " ",
  ),
]
  .join("\n")
  .slice(0, 100_000 - 4)
  .concat("End.");

/** Follows each part's last line, as a model would, and joins what the model was given. */
async function readWhole(script: Script, tool: string, input: Record<string, unknown>): Promise<string> {
  let { text } = await script.callTool(tool, input);
  let whole = "";
  while (true) {
    whole += /^\[Part \d+ of .*?\]\n(.*)\n\n\[(It goes on|That was)/ms.exec(text)?.[1] ?? text;
    const [, result, part] = /Call read_more now, with result "(\w+)" and part (\d+)/.exec(text) ?? [];
    if (!result) return whole;
    ({ text } = await script.callTool("read_more", { result, part: Number(part) }));
  }
}

const server = await shareServer();

test("one computer with several CLIs hands a task back from each", SLOW, () =>
  handBackFrom(AGENTS.filter((agent) => agent !== "pi")),
);

// Pi needs a newer Node.
test("Pi hands a task back", { ...SLOW, tags: ["services"] }, () => handBackFrom(["pi"]));

async function handBackFrom(agents: Agent[]) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const user = makeAgentHome({ modelUrl: model.url, agents, trustedFolders: [folder] });
  const before = user.snapshotConfiguration();
  const computer = await pairComputer(server, user.environment, folder);
  const proxy = await startWebProxy();
  const names = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  computer.launchRelay({ ...Object.fromEntries(names.map((name) => [name, proxy.url])), NO_PROXY: "localhost" });

  for (const [index, agent] of agents.entries()) {
    const task = `DEV-${index + 1}`;
    await computer.addTask({ description: LONG_TASK, done_when: ["The file exists"] });
    const runs = model.script(async (script) => {
      const told = await readWhole(script, "start_task", { task });
      expect(told.includes(LONG_TASK), `${agent} got ${told.length} characters`).toBe(true);
      expect(told.includes("Commit your work")).toBe(agent !== "codex");
      await expect.poll(computer.latestSession).toMatchObject({ state: "running", activity: "working" });
      // The agent's own requests still go through the proxy, but for those that the user has exempted.
      await script.runCommand(`curl -s http://${agent}.invalid/ http://localhost:1/; touch ${join(folder, agent)}`);
      const report = { task, summary: `Done by ${agent}.`, criteria: [{ item: "1", verdict: "met" }] };
      expect((await script.callTool("finish_task", report)).text).toContain("1 of 1 item met");
      await script.say("All done.");
    });
    const { session } = await computer.json("start", task, "--agent", agent);
    await runs.finished();
    await expect.poll(computer.latestSession).toMatchObject({ session, state: "finished", activity: "idle" });
    expect(await computer.hosted("get_task", { task })).toContain(`Done by ${agent}.`);
    expect(existsSync(join(folder, agent))).toBe(true);
    await computer.json("stop", session);
  }
  expect(LONG_TASK).toHaveLength(100_000);
  expect(proxy.asked).toEqual(expect.arrayContaining(agents.map((agent) => `GET http://${agent}.invalid/`)));
  expect(proxy.asked.filter((line) => /127\.0\.0\.1|localhost/.test(line))).toEqual([]);
  expect(user.snapshotConfiguration()).toEqual(before);
}
