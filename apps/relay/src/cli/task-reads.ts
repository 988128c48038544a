/** `handback task list` and `show`. */
import { LIMITS } from "@handback/protocol/limits";
import type { ListedTask } from "@handback/protocol/tools/outputs";
import type { ProjectOptions } from "./choose-project.ts";
import { commandLine, type JsonOption, show, table } from "./context.ts";
import { read } from "./read.ts";
import { callServer } from "./relay-client.ts";

export type TaskOptions = ProjectOptions & JsonOption;
type ListOptions = TaskOptions & { status?: string; label?: string; query?: string };

export async function workspaceFor(task: string, { workspace }: TaskOptions): Promise<string | undefined> {
  return workspace ?? read("workspace", { task, folder: process.cwd() });
}

function asRow({ key, status, priority, labels = [], title }: ListedTask): string[] {
  return [key, status ?? "-", priority && priority !== "none" ? priority : "-", labels.join(",") || "-", title];
}

export async function listTasks(options: ListOptions): Promise<void> {
  const { status, label, query } = options;
  const tasks: ListedTask[] = [];
  for (const { project, workspace } of await read("listingTargets", { ...options, folder: process.cwd() })) {
    let cursor: string | null = null;
    do {
      const wanted: Record<string, unknown> = { project, status, label, query, cursor, limit: LIMITS.page };
      const page = await callServer("read_tasks", { workspace, arguments: wanted });
      tasks.push(...page.tasks);
      cursor = page.cursor;
    } while (cursor);
  }
  if (options.json) return show(options, tasks, "");
  const text =
    tasks.length > 0
      ? table([["TASK", "STATUS", "PRIORITY", "LABELS", "TITLE"], ...tasks.map(asRow)])
      : `No task matches. To add one: ${commandLine("task add TITLE")}`;
  show(options, null, text);
}

export async function showTask(task: string, options: TaskOptions): Promise<void> {
  const answer = await callServer("read_task", { workspace: await workspaceFor(task, options), arguments: { task } });
  show(options, answer.task, answer.text);
}
