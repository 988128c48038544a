// The everyday reads of a large workspace, beside those of one a tenth its size. Each has a server and a Postgres to itself.
// Seven tasks in ten are done and have a session, every fourth has a dependency, and 20 each are in progress and in
// review. The servers take turns for 80 requests after 10 to warm up. Search asks for a common, an uncommon and a rare
// word in turn. The Inbox and the board are fetched as whole HTML pages, without a browser.
import assert from "node:assert/strict";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { SEEDED_WORDS, seedTasks } from "../../support/seed-tasks.ts";
import { type Figure, type Measure, percentile } from "../measure.ts";
import { takeTurns } from "../sides/all-sides.ts";
import { startServer } from "../sides/server.ts";
import { startService } from "../sides/service.ts";

const project = "BIG";
const WORDS = Object.values(SEEDED_WORDS);

type Workspace = Awaited<ReturnType<typeof openWorkspace>>;

async function openWorkspace(closers: Closers, amount: number) {
  const service = await startService(closers);
  const { system, agent, cookie, workspaceId } = await startServer(closers, service.environment);
  await agent.call("create_project", { name: "Big", key: project });
  await seedTasks(service.superuserUrl, { workspaceId, project, amount });
  const get = async (path: string) =>
    (await fetch(`${system.url}/w/${workspaceId}${path}`, { headers: { cookie } })).text();
  return { call: agent.call, get };
}

/** Each gives an answer that has to name a task. */
const READS: Record<string, (workspace: Workspace, round: number) => Promise<string>> = {
  "`list_tasks`": ({ call }) => call("list_tasks", { project }),
  "`get_next_task`": ({ call }) => call("get_next_task", { project }),
  "`list_sessions`": ({ call }) => call("list_sessions"),
  Search: ({ get }, round) => get(`/search?query=${WORDS[round % WORDS.length]}`),
  Inbox: ({ get }) => get(""),
  Board: ({ get }) => get(`/projects/${project}?view=board`),
};

export const manyTasks: Measure = async ({ size, closers }) => {
  const amounts = size({ large: 100_000, small: 10_000 }, { large: 2000, small: 200 });
  const [large, small] = [await openWorkspace(closers, amounts.large), await openWorkspace(closers, amounts.small)];
  const rounds = size({ warmUp: 10, count: 80 }, { warmUp: 0, count: 3 });
  const figures: Figure[] = [];
  for (const [name, read] of Object.entries(READS)) {
    const samples = await takeTurns({ large, small }, rounds, async (workspace, round) => {
      const began = performance.now();
      const answer = await read(workspace, round);
      const milliseconds = performance.now() - began;
      assert.match(answer, /BIG-\d+/);
      return milliseconds;
    });
    figures.push({
      name: `${name} at ${amounts.large.toLocaleString("en")} tasks, p95`,
      unit: "ms",
      handback: percentile(samples.large, 95),
      peer: { name: `At ${amounts.small.toLocaleString("en")}`, value: percentile(samples.small, 95) },
      target: { of: "ratio", atMost: 1.5 },
    });
  }
  return figures;
};
