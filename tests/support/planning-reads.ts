// The reads that must cost the same however many tasks a project has, for a project filled by `seedTasks`.
import type { Context } from "../../apps/cloud/src/core/context.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { listProjects } from "../../apps/cloud/src/core/projects/find-project.ts";
import { listSessions } from "../../apps/cloud/src/core/sessions/list-sessions.ts";
import { getPlan } from "../../apps/cloud/src/core/tasks/get-plan.ts";
import { getWaiting } from "../../apps/cloud/src/core/tasks/get-waiting.ts";
import { getNextTask, listTasks } from "../../apps/cloud/src/core/tasks/list-tasks.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { SEEDED_WORDS } from "./seed-tasks.ts";

export function planningReads(project: string): Record<string, (ctx: Context) => Promise<unknown>> {
  const searches = Object.entries({ ...SEEDED_WORDS, missing: "nowhere", Chinese: "索页" }).flatMap(([kind, query]) => [
    [`list_tasks, ${kind} word`, (ctx) => listTasks(ctx, { query })],
    [`search, ${kind} word`, (ctx) => searchTasks(ctx, { query })],
  ]);
  return {
    list_tasks: (ctx) => listTasks(ctx, { project }),
    "list_tasks, in review": (ctx) => listTasks(ctx, { project, status: "in_review" }),
    "list_tasks, a late page": (ctx) => listTasks(ctx, { project, cursor: `${project}-9000` }),
    ...Object.fromEntries(searches),
    get_next_task: (ctx) => getNextTask(ctx, project),
    list_sessions: (ctx) => listSessions(ctx, {}),
    "list_sessions, running": (ctx) => listSessions(ctx, { project, status: "running", limit: 200 }),
    "list_sessions, waiting": (ctx) => listSessions(ctx, { status: "waiting", limit: 200 }),
    Inbox: getInbox,
    projects: listProjects,
    board: (ctx) => getPlan(ctx, project, { filter: {} }),
    "board, ready": (ctx) => getPlan(ctx, project, { filter: { only: "ready" } }),
    dependencies: (ctx) => getWaiting(ctx, project, {}),
  };
}
