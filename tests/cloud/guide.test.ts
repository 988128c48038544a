// The first-run guide's steps, as the state behind them changes.
import { expect, test } from "vitest";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { getFirstRun } from "../../apps/cloud/src/core/guide/first-run.ts";
import { guideSteps } from "../../apps/cloud/src/ui/guide/guide-steps.ts";
import { pathsIn } from "../../apps/cloud/src/ui/paths.ts";
import { useBench } from "./bench.ts";

const bench = useBench();

test("steps stay done when the computer sleeps, a session stops, and the next one starts", async () => {
  const { ctx } = bench.user;
  const [computer] = await listComputers(ctx);
  const description = { agents: [{ name: "claude" }], folders: [{ projectId: "web", folder: "/web" }] };
  const around = {
    paths: pathsIn(ctx.workspaceId),
    computers: [{ ...computer, online: false, description }],
    projects: [{ id: "web", key: "WEB", name: "Website" }],
  };
  const left = async () => guideSteps({ ...(await getFirstRun(ctx)), ...around }).filter(({ isDone }) => !isDone);
  const task = await bench.addTask();
  const { run, call } = await bench.launch(task);
  await call("start_task", { task });
  await bench.link.tell({ type: "ended", ...run, how: "stopped" });
  expect(await left()).toMatchObject([{ text: expect.stringContaining("ended without a report") }]);
  await bench.launch(task);
  expect(await left()).toMatchObject([{ title: "Review what comes back" }]);
});
