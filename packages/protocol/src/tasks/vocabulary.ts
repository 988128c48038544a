/** The values that a task's fields take. Free of zod, so that pages can import it cheaply. */

export const UNBEGUN_STATUSES = ["backlog", "todo"] as const;
export const OPEN_STATUSES = [...UNBEGUN_STATUSES, "in_progress", "in_review"] as const;
export const TASK_STATUSES = [...OPEN_STATUSES, "done", "canceled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export function isClosed(status: TaskStatus): boolean {
  return status === "done" || status === "canceled";
}

export const STATUS_NAMES: Record<TaskStatus, string> = {
  backlog: "Backlog",
  todo: "To do",
  in_progress: "In progress",
  in_review: "In review",
  done: "Done",
  canceled: "Canceled",
};

export const PRIORITIES = ["urgent", "high", "medium", "low", "none"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const AGENTS = ["claude", "codex", "copilot", "pi"] as const;
export type Agent = (typeof AGENTS)[number];

export const DOERS = [...AGENTS, "human"] as const;
export type Doer = (typeof DOERS)[number];

export const DOER_NAMES: Record<Doer, string> = {
  claude: "Claude Code",
  codex: "Codex",
  copilot: "Copilot",
  pi: "Pi",
  human: "A person",
};

/** What a session can run. A shell is never on a task. */
export const PROGRAMS = [...AGENTS, "shell"] as const;
export type Program = (typeof PROGRAMS)[number];

export function programName(program: Program): string {
  return program === "shell" ? "Shell" : DOER_NAMES[program];
}

export const PLACES = ["terminal", "desktop", "cloud"] as const;
export type Place = (typeof PLACES)[number];

export function projectAgent(project: { agent: Agent | null }): Agent {
  return project.agent ?? "claude";
}

export function whoDoes(task: { doneBy: Doer | null }, project: { agent: Agent | null }): Doer {
  return task.doneBy ?? projectAgent(project);
}
