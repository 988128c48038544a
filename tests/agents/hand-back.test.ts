// Each real CLI, launched on a task by a real relay, works it to its hand-back. The rest is in contract.test.ts.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { expect, onTestFinished, test } from "vitest";
import { pairComputer, shareServer } from "../relay/computer.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { SLOW } from "./bench.ts";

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
  computer.launchRelay();

  for (const [index, agent] of agents.entries()) {
    const task = `DEV-${index + 1}`;
    await computer.addTask({ description: "Greet the world.", done_when: ["The file exists"] });
    const runs = model.script(async (script) => {
      expect((await script.callTool("start_task", { task })).text).toContain("Greet the world.");
      await expect.poll(computer.latestSession).toMatchObject({ state: "running", activity: "working" });
      await script.runCommand(`touch ${join(folder, agent)}`);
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
  expect(user.snapshotConfiguration()).toEqual(before);
}
