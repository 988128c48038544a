/** The calls behind `handback task`. They take the tools' parameters and give the tools' data, as the computer's owner. */
import type { CallInput, CallOutput } from "@handback/protocol/link/calls";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolInput, ToolName } from "@handback/protocol/tools/catalogue";
import { type AccountContext, type Context, readWorkspace } from "../core/context.ts";
import { importTasks } from "../core/imports/import-tasks.ts";
import { undoImport } from "../core/imports/undo-import.ts";
import { createTask } from "../core/tasks/create-task.ts";
import { getTask } from "../core/tasks/get-task.ts";
import { listTasks } from "../core/tasks/list-tasks.ts";
import { getTaskResult } from "../core/tasks/task-result.ts";
import { updateTask } from "../core/tasks/update-task.ts";
import { chooseWorkspace } from "../core/workspaces/choose-workspace.ts";
import { formatTask } from "../mcp/format-task.ts";
import { listedTasksData, taskData } from "../mcp/task-data.ts";

type TaskCall = CallInput<"read_task">;

/** Someone at a terminal is told the choices, as an agent is. A form has shown them already. */
function parse<Name extends ToolName>(tool: Name, call: TaskCall): ToolInput<Name> {
  try {
    return parseArguments(tool, call.arguments);
  } catch (error) {
    throw isRefusal(error) ? new Refusal(error.code, error.message) : error;
  }
}

async function enter(
  ctx: AccountContext,
  { workspace }: { workspace?: string | undefined },
  { task, project }: { task?: string; project?: string | undefined },
): Promise<Context> {
  const key = task ? parseTaskKey(task)?.projectKey : project?.toUpperCase();
  return { ...ctx, workspaceId: (await chooseWorkspace(ctx, { workspace, key })).id };
}

export const TASK_CALLS = {
  async read_tasks(account: AccountContext, call: TaskCall): Promise<CallOutput<"read_tasks">> {
    const input = parse("list_tasks", call);
    return readWorkspace(await enter(account, call, input), async (tx) => {
      const { tasks, cursor } = await listTasks(tx, input);
      return { tasks: await listedTasksData(tx, tasks), cursor };
    });
  },
  async read_task(account: AccountContext, call: TaskCall): Promise<CallOutput<"read_task">> {
    const input = parse("get_task", call);
    const ctx = await enter(account, call, input);
    const task = await getTask(ctx, input.task);
    return { text: formatTask(ctx, task), task: taskData(ctx, task) };
  },
  async add_task(account: AccountContext, call: TaskCall): Promise<CallOutput<"add_task">> {
    const { request_id: requestId, ...input } = parse("create_task", call);
    const ctx = await enter(account, call, input);
    const { id } = await createTask({ ...ctx, requestId }, input);
    return taskData(ctx, await getTask(ctx, { id }));
  },
  async edit_task(account: AccountContext, call: TaskCall): Promise<CallOutput<"edit_task">> {
    const input = parse("update_task", call);
    const ctx = await enter(account, call, input);
    const { id } = await updateTask(ctx, input);
    return taskData(ctx, await getTask(ctx, { id }));
  },
  async import_tasks(account: AccountContext, call: CallInput<"import_tasks">): Promise<CallOutput<"import_tasks">> {
    return importTasks(await enter(account, call, call), call);
  },
  async undo_import(account: AccountContext, call: CallInput<"undo_import">): Promise<CallOutput<"undo_import">> {
    return undoImport(await enter(account, call, call), call);
  },
  async task_result(account: AccountContext, call: CallInput<"task_result">): Promise<CallOutput<"task_result">> {
    return getTaskResult(await enter(account, call, call), call.id ? { id: call.id } : call.task);
  },
};
