// A task's app on a real relay: where it runs, what the server learns of it, and what ends it.
import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { firstPortOf } from "../../apps/relay/src/worktrees/ports.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const SERVER = `require("node:http")
  .createServer((_, response) => response.end(process.cwd() + " " + process.env.HANDBACK_PORT))
  .listen(process.env.PORT, process.argv[2]);`;

const cloud = await startTestCloud();
afterAll(cloud.close);

async function withTask() {
  const team = await openTeam(cloud, { "server.cjs": SERVER });
  const { sessionId } = await team.agentOnTask();
  return {
    ...team,
    host: team.recordOf(sessionId),
    setLine: (line: string) => team.run("project", "set", "DEV", "run", line),
    runApp: (taskKey = "DEV-1") => team.here({ type: "run_app", project: team.project, beside: sessionId, taskKey }),
    apps: async () => (await team.described()).apps,
    shown: async () => (await getTaskDetail(team.user.ctx, "DEV-1")).apps,
  };
}

test("an app runs once, beside a server that the agent left, outlasts its relay, and ends with its task", async () => {
  const { host, setLine, runApp, apps, shown, user, ...team } = await withTask();
  expect((await runApp()).reason).toContain("project set DEV run");
  await setLine("node server.cjs 127.0.0.1");
  expect((await runApp("DEV-2")).state).toBe("failed");
  const first = await firstPortOf(team.paths, host.folder);
  const left = createServer().listen(first);
  onTestFinished(() => void left.close());
  await once(left, "listening");

  const [{ sessionId }, second] = await Promise.all([runApp(), runApp()]);
  expect(second.sessionId).toBe(sessionId);
  const listening = [{ sessionId, run: 1, port: first + 1, state: "loopback" }];
  await expect.poll(apps).toEqual(listening);
  await team.killRelay();
  await team.startRelay();
  expect(await (await fetch(`http://127.0.0.1:${first + 1}`)).text()).toBe(`${host.folder} ${first}`);

  await updateTask(user.ctx, { task: "DEV-1", status: "canceled", endsSession: true });
  await expect.poll(shown).toMatchObject([{ run: 1, live: false }]);
  await expect.poll(apps).toEqual([]);
  // As a launch does that waited while its task was closed.
  await runApp();
  await expect.poll(shown).toMatchObject([{ run: 2, live: false }]);
});

test("an app's exit reaches the server without its output, and an app ends with its worktree", async () => {
  const { host, setLine, runApp, apps, shown, here, project, ...team } = await withTask();
  await setLine("echo private words; exit 3");
  const { sessionId } = await runApp();
  await expect.poll(shown).toMatchObject([{ live: false, state: "stopped", exitCode: 3, lastOutput: null }]);
  await expect.poll(() => team.recordOf(sessionId).lastOutput).toContain("private words");

  await setLine("sleep 600");
  await runApp();
  await expect.poll(apps).toMatchObject([{ run: 2 }]);
  await here({ type: "stop", sessionId: host.sessionId, run: 1 });
  await expect.poll(() => team.recordOf(host.sessionId).process).toBe("ended");
  const deletion = { type: "delete_worktree", project, worktree: host.worktree, keepBranch: false };
  expect(await here({ ...deletion, stopSessions: false })).toMatchObject({ state: "done" });
  await expect.poll(shown).toMatchObject([{ run: 2, live: false }]);
  expect((await runApp()).reason).toContain("is gone");
});
