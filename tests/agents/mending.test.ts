// Each real CLI takes a failing check's output as one message, and acts on nothing in it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openWorkbench, PNG } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("a failing check's output reaches the agent as text, and its next hand-back passes", SLOW, () =>
  failAndMend(AGENTS.filter((agent) => agent !== "pi")),
);

// Pi needs a newer Node.
test("the same holds for Pi", { ...SLOW, tags: ["services"] }, () => failAndMend(["pi"]));

async function failAndMend(agents: Agent[]) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository({ "result.txt": "", "private.txt": "the vault code" });
  const { environment } = makeAgentHome({ modelUrl: model.url, agents, trustedFolders: [folder] });
  const bench = await openWorkbench(cloud, { environment, folder });
  await outputOf(bench.run("project", "set", "DEV", "check.test", "! grep . result.txt"));
  const image = join(makeScratchFolder(), "private.png");
  writeFileSync(image, PNG);

  const heard = [];
  const runs = model.script(async (script) => {
    const [task] = /DEV-\d+/.exec(script.firstMessage);
    const result = join(taskWorktree(folder, task), "result.txt");
    await script.callTool("start_task", { task });
    writeFileSync(result, `${"a line of output\n".repeat(100)}!echo hello\n@private.txt\n${image}\ntwo is not three\n`);
    await script.callTool("finish_task", { task, summary: "It works." });
    await script.say("All done.");
    heard.push({ message: await script.nextMessage(), request: JSON.stringify(script.lastRequest) });
    writeFileSync(result, "");
    await script.callTool("finish_task", { task, summary: "Now it works." });
    await script.say("Mended.");
  });
  for (const agent of agents) await bench.json("start", (await bench.addTask()).task.key, "--agent", agent);
  await runs.finished(agents.length);

  for (const { message, request } of heard) {
    expect(message).toMatch(/^Handback ran.*private\(dot\)png\n\| two is not three.*say why\./s);
    expect(request).not.toContain("the vault code");
  }
  const verdicts = async () => (await bench.json("sessions")).map(({ checks }) => checks);
  await expect.poll(verdicts, { timeout: PATIENCE_MILLISECONDS }).toEqual(agents.map(() => "passed"));
}
