// From a prerequisite's hand-back to the process of the queued task that waits for it, beside a start of such a task by hand.
// Both make a worktree that builds on the prerequisite's, and launch the stand-in agent. The queued clock runs from the
// prerequisite's `finish_task`, in a project without checks, so the hand-back settles at once. The other clock runs from
// a hosted agent's `start_session`, after the same hand-back. The two take turns, 15 times after 2 to warm up.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRecords } from "../../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../../apps/relay/src/store/paths.ts";
import { connectAgent } from "../../support/mcp-client.ts";
import { outputOf } from "../../support/program.ts";
import { makeRepository } from "../../support/repository.ts";
import { type Measure, percentile } from "../measure.ts";
import type { Handback } from "../sides/handback.ts";
import { until } from "../until.ts";

const PROJECT = "CHAIN";

async function timeSecondLink(
  { system, agent, standIn, stopSessions }: Handback,
  repository: ReturnType<typeof makeRepository>,
  isQueued: boolean,
): Promise<number> {
  const paths = relayPaths(system.home);
  const addTask = async (waits_for: string[]) =>
    /[A-Z]+-\d+/.exec(await agent.call("create_task", { project: PROJECT, title: "Be measured", waits_for }))[0];
  const liveRecord = (task: string) =>
    until(`the process of ${task}`, () =>
      readRecords(paths, console.error).find(({ brief, process }) => brief?.key === task && process === "live"),
    );
  const first = await addTask([]);
  const second = await addTask([first]);
  await standIn.timeStart(() =>
    outputOf(system.handback(isQueued ? ["queue", "add", first, second] : ["start", first])),
  );

  const { commandId, folder } = await liveRecord(first);
  const { url, headers } = JSON.parse(readFileSync(join(paths.runs, commandId, "mcp.json"), "utf8")).mcpServers
    .handback;
  const worker = await connectAgent(url, headers.Authorization.replace("Bearer ", ""));
  await worker.call("start_task", { task: first });
  writeFileSync(join(folder, "work"), first);
  for (const words of [
    ["add", "work"],
    ["commit", "--message=Work"],
  ])
    repository.git("-C", folder, ...words);
  const finish = () => worker.call("finish_task", { task: first, summary: "Done." });
  if (!isQueued) await finish();
  const milliseconds = await standIn.timeStart(isQueued ? finish : () => agent.call("start_session", { task: second }));

  const built = readFileSync(join((await liveRecord(second)).folder, "work"), "utf8");
  if (built !== first) throw new Error(`${second} does not build on ${first}.`);
  await worker.client.close().catch(() => {});
  await outputOf(system.handback(["queue", "stop"]));
  await stopSessions();
  return milliseconds;
}

export const queue: Measure = async (bench) => {
  const handback = await bench.handback();
  const repository = makeRepository();
  await outputOf(handback.system.handback(["project", "add", repository.folder, "--key", PROJECT]));
  bench.closers.add(async () => void (await handback.system.handback(["project", "remove", PROJECT])));
  const { warmUp, count } = bench.size({ warmUp: 2, count: 15 }, { warmUp: 0, count: 1 });
  const [queued, byHand]: number[][] = [[], []];
  for (let round = 0; round < warmUp + count; round++) {
    queued.push(await timeSecondLink(handback, repository, true));
    byHand.push(await timeSecondLink(handback, repository, false));
  }
  return [
    {
      name: "A hand-back to the next queued task's process, p50",
      unit: "ms",
      handback: percentile(queued.slice(warmUp), 50),
      peer: { name: "By hand", value: percentile(byHand.slice(warmUp), 50) },
      target: { of: "ratio", atMost: 1.5 },
    },
  ];
};
