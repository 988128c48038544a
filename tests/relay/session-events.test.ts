// The work that follows a session's events, through the death of the relay.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { requireKeeper } from "../../apps/relay/src/keeper/client.ts";
import { countQueuedCalls } from "../../apps/relay/src/link/outbox.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const HAND_BACK = { task: "DEV-1", summary: "Done." };
const CHANGED = [{ path: "code.ts", status: "added", lines: { added: 1, removed: 0 } }];

/** An agent that has written one file for its task. */
async function openWork() {
  const team = await openTeam(cloud);
  const agent = await team.agentOnTask();
  const record = () => team.recordOf(agent.session);
  writeFileSync(join(record().folder, "code.ts"), "export {};\n");
  const reports = async () => (await getTaskDetail(team.user.ctx, "DEV-1")).reports;
  return { team, agent, record, reports };
}

test("a report gets its changed files though the relay dies while it lists them", async () => {
  const { team, agent, record, reports } = await openWork();
  // This git waits before it lists any changes, for as long as it stays in place.
  const git = join(team.home, ".local/bin/git");
  const wait = `touch "$HOME/listing"; while [ -e "$0" ]; do sleep 0.05; done`;
  const script = `#!/bin/sh\ncase "$*" in *diff-tree*) ${wait};; esac\nexec '${join(team.home, ".local/links/git")}' "$@"\n`;
  writeFileSync(git, script, { mode: 0o755 });
  onTestFinished(() => rmSync(git, { force: true }));

  await agent.call("finish_task", HAND_BACK);
  await expect.poll(() => existsSync(join(team.home, "listing"))).toBe(true);
  await team.killRelay();
  expect(await reports()).toMatchObject([{ changes: null }]);
  rmSync(git);
  await team.startRelay();
  await expect.poll(reports).toMatchObject([{ changes: { files: CHANGED } }]);
  await expect.poll(() => record().followUps).toEqual([]);
});

test("a report gets its changed files though the relay dies before the server has answered it", async () => {
  const { team, agent, record, reports } = await openWork();
  team.line.set("dead");
  const unanswered = expect(agent.call("finish_task", HAND_BACK)).rejects.toThrow("restarted during the call");
  await expect.poll(() => countQueuedCalls(team.paths)).toBe(1);
  await team.killRelay();
  await unanswered;
  team.line.set("up");
  await team.startRelay();
  await expect.poll(reports).toMatchObject([{ changes: { files: CHANGED } }]);
  expect(record().state).toBe("finished");
});

test.for(["goes on", "ends", "is stopped"])("a turn that %s while no relay runs counts in full", async (meanwhile) => {
  const { team, agent, record } = await openWork();
  const { commandId: id, transcriptFolder, conversationId } = record();
  const usage = { input_tokens: 7, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 };
  const row = { type: "assistant", message: { id: "first", model: "scripted", usage } };
  const keeper = await requireKeeper(team.paths);
  onTestFinished(() => keeper.close());
  await expect.poll(() => record().activity).toBe("idle");

  const beforeTurn = performance.now();
  expect(await keeper.call("send", { id, text: "keep working" })).toBeNull();
  await expect.poll(() => record().activity).toBe("working");
  const firstInTurn = performance.now();
  // The first restart makes the turn longer than anything that the last relay could see of it.
  await team.killRelay();
  await team.startRelay();
  await team.killRelay();
  mkdirSync(join(transcriptFolder, "project"), { recursive: true });
  writeFileSync(join(transcriptFolder, "project", `${conversationId}.jsonl`), `${JSON.stringify(row)}\n`);
  if (meanwhile === "goes on") await team.startRelay();
  const lastInTurn = performance.now();
  await keeper.call(meanwhile === "is stopped" ? "stop" : "interrupt", { id });
  if (meanwhile !== "is stopped") expect(await keeper.call("awaitReady", { id })).toBeNull();
  const afterTurn = performance.now();
  if (meanwhile !== "goes on") await team.startRelay();

  await expect.poll(() => record().usage).toMatchObject({ inputTokens: 7 });
  const { workingMilliseconds } = record().usage;
  expect(workingMilliseconds).toBeGreaterThanOrEqual(Math.floor(lastInTurn - firstInTurn));
  expect(workingMilliseconds).toBeLessThanOrEqual(Math.ceil(afterTurn - beforeTurn));
  await expect.poll(() => team.row(agent.session)).toMatchObject({ usage: { workingMilliseconds } });
});
