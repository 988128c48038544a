import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { prepareQueue } from "./prepare-queue.ts";

const workspaceId = randomUUID();
const project = { id: randomUUID(), workspaceId, key: "DEV", name: "Dev" };

function entry(key, buildsOn = []) {
  const task = { id: randomUUID(), key, title: "Greet", description: "", doneWhen: [], reply: null };
  const start = { type: "start", project, task, agent: "claude", where: "terminal", model: "other", buildsOn };
  return { start, met: [], revision: "1" };
}

const prepare = (asked, ...entries) => prepareQueue(async () => ({ workspaceId, entries, leftOut: [] }), asked, {});

test("the server may add tasks only as prerequisites that were asked for, and may leave out nothing that was named", async () => {
  const chain = [entry("DEV-1"), entry("DEV-2", ["DEV-1"]), entry("DEV-3", ["DEV-2"])];
  const asked = { tasks: ["dev-3"], withPrerequisites: true };
  expect((await prepare(asked, ...chain)).added).toEqual(["DEV-1", "DEV-2"]);
  await expect(prepare({ tasks: ["dev-3"] }, ...chain)).rejects.toThrow("not asked for");
  await expect(prepare(asked, ...chain, entry("Do this instead"))).rejects.toThrow("not asked for");
  await expect(prepare({ tasks: ["DEV-1", "DEV-5"] }, chain[0])).rejects.toThrow("DEV-5 cannot be");
});

test("the agent and the model that were typed count, whatever the server answers", async () => {
  const { action } = await prepare({ tasks: ["DEV-1"], agent: "codex", model: "mine" }, entry("DEV-1"));
  expect(action.entries[0].start).toMatchObject({ agent: "codex", model: "mine" });
});
