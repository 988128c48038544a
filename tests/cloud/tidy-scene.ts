// A workspace with two projects and a computer, for the tests of deleting, moving and archiving.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { placeOrder, readOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { changeAccount } from "../../apps/cloud/src/core/context.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { pairWireComputer } from "../support/wire.ts";

export const DAY = 24 * 60 * 60_000;
export const after = (...numbers: number[]) => ({ waits_for: numbers.map((number) => `DEV-${number}`) });

export const isStored = ({ services, workspaceId }, id: string) =>
  services.files.read({ workspaceId, id }).then(
    (stream) => Boolean(stream.destroy()),
    () => false,
  );

export function useScenes() {
  const scenes = { cloud: null as TestCloud, join, open };
  beforeAll(async () => {
    scenes.cloud = await startTestCloud();
  });
  afterAll(() => scenes.cloud.close());

  /** Gives the user a computer, and ways to speak for it. */
  async function join(user) {
    const { ctx } = user;
    const computer = await pairWireComputer(scenes.cloud, user);
    const link = await computer.connect();
    onTestFinished(() => link.socket.close());
    const claimFor = (start, commandId = randomUUID()) => ({
      ...{ commandId, workspaceId: ctx.workspaceId, taskId: start.task.id, taskKey: start.task.key, agent: "claude" },
      ...{ where: "terminal", folder: "/project", worktree: start.task.key, askedBy: { proof: "command" } },
    });
    const prepare = async (task: string) =>
      (await link.call("prepare_start", { task, workspace: ctx.workspaceId })).value;
    const place = (action, id?: string) =>
      changeAccount(ctx, (tx) => placeOrder(tx, readOrder(computer.order(action, id))));

    /** An agent that is at work in a worktree. */
    async function launch(task: string) {
      const start = await prepare(task);
      const { value: run } = await link.call("claim_run", claimFor(start));
      const caller = { ...run, brief: start.task };
      const call = (tool: string, input = {}, { late = false, on = link } = {}) =>
        on.tell({ type: "tool", caller, tool, arguments: { task, ...input }, late });
      await call("start_task");
      return { start, run, caller, call };
    }

    return {
      ...{ user, ctx, agent: user.agent, computer, link, launch, prepare, place, claimFor },
      async handBack(task: string, workState = "unmerged") {
        const launched = await launch(task);
        await launched.call("finish_task", { summary: "Did it" });
        await link.tell({ type: "standing", ...launched.run, standing: { workState, worktreeState: "present" } });
        return launched;
      },
      /** Sends a start, and gives the way to claim it. */
      async sendStart(task: string) {
        const [start, id] = [await prepare(task), randomUUID()];
        await place(start, id);
        return () => link.call("claim_run", claimFor(start, id));
      },
      detail: (task: string) => getTaskDetail(ctx, task),
      search: async (query: string) => (await searchTasks(ctx, { query })).map(({ key }) => key),
      /** What each quota counts now. */
      async used() {
        const statement = "SELECT kind, sum(amount)::int FROM storage_entries WHERE workspace_id = $1 GROUP BY kind";
        return Object.fromEntries(
          (await scenes.cloud.sql(statement, [ctx.workspaceId])).map(({ kind, sum }) => [kind, sum]),
        );
      },
    };
  }

  /** The project DEV has a task for each set of fields, and OPS has none. */
  async function open(tasks: object[], given?) {
    const user = given ?? (await scenes.cloud.addUser());
    for (const key of ["DEV", "OPS"]) await user.agent.call("create_project", { name: `Project ${key}`, key });
    for (const [index, fields] of tasks.entries())
      await user.agent.call("create_task", { project: "DEV", title: `Task ${index + 1}`, ...fields });
    return join(user);
  }
  return scenes;
}
