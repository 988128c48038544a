/** What the reading tools give as structured content. `handback task` prints the same shapes with `--json`. */
import { z } from "zod";
import { checkResult } from "../checks/results.ts";
import { OUTCOMES, VERDICTS } from "../reports/vocabulary.ts";
import { SESSION_STATES } from "../sessions/vocabulary.ts";
import { type Brief, reply } from "../tasks/brief.ts";
import { mapTaskFields, type TaskField, type TaskValues } from "../tasks/fields.ts";
import { taskSource } from "../tasks/import.ts";
import { AGENTS, PLACES, PROGRAMS } from "../tasks/vocabulary.ts";

const words = z.array(z.string());
const maybeText = z.string().nullable();
const time = z.string().describe("In ISO 8601.");

/** Any result may have it: what its reader must know before trusting the rest. */
const result = z.object({ notice: z.string().optional() });

/** A list leaves these out, since each can be very long. */
export const LONG_TASK_FIELDS = ["description", "done_when", "attachments"] as const;
type ShortField = Exclude<TaskField, (typeof LONG_TASK_FIELDS)[number]>;

export function isShortField(name: TaskField): name is ShortField {
  return !(LONG_TASK_FIELDS as readonly TaskField[]).includes(name);
}

/** Optional, because a launched session is given only those that the tool's text has. */
const shortFields = mapTaskFields((name, { schema, empty }) =>
  isShortField(name) ? (empty === null ? schema.nullable() : schema).optional() : undefined,
) as { [Name in ShortField]: z.ZodOptional<z.ZodType<TaskValues[Name]>> };

const listedTask = z.object({
  key: z.string(),
  project: z.string().optional(),
  ...shortFields,
  title: z.string(),
  blocked_by: words.optional().describe("Those of `waits_for` that are not met."),
  url: z.string().optional(),
});
export type ListedTask = z.output<typeof listedTask>;

const checks = z.array(checkResult);
const checksVerdict = z.enum(["none", "running", "mending", "stale", "failed", "passed"]);

const reportLine = z.object({
  outcome: z.enum(OUTCOMES),
  summary: z.string(),
  checks: checksVerdict,
  check_results: checks,
});
export type ReportLineData = z.output<typeof reportLine>;

const report = reportLine.extend({
  session: z.string(),
  created_at: time,
  outdated: z.boolean().describe("It answers an older text of the task."),
  criteria: z.array(
    z.object({ number: z.int().nullable(), text: z.string(), verdict: z.enum(VERDICTS).nullable(), note: maybeText }),
  ),
  verify: words,
  questions: words,
  details: z.string(),
  links: z.array(z.object({ label: z.string(), url: z.string() })),
  follow_ups: words,
});

const task = listedTask.extend({
  description: z.string(),
  done_when: words,
  attachments: z.array(z.object({ name: z.string(), type: z.string(), size: z.int(), url: z.string().optional() })),
  reply: reply.pick({ kind: true, text: true }).nullable().describe("What the user wrote back to the last report."),
  comments: z.array(z.object({ by: z.string(), text: z.string() })).describe("The latest, oldest first."),
  has_earlier_comments: z.boolean(),
  imported_from: taskSource.optional().describe("Its text is someone else's, and came from there."),
  last_report: report.nullable().optional(),
});
export type TaskData = z.output<typeof task>;

/** The part of a task that an approval covers. */
export function briefData(brief: Brief): TaskData {
  const { key, title, description, doneWhen, attachments = [], reply: sent, discussion, importedFrom } = brief;
  return {
    key,
    title,
    description,
    done_when: doneWhen,
    attachments: [...(sent?.attachments ?? []), ...attachments].map(({ name, type, size }) => ({ name, type, size })),
    ...(importedFrom && { imported_from: importedFrom }),
    reply: sent && { kind: sent.kind, text: sent.text },
    comments: discussion?.comments ?? [],
    has_earlier_comments: discussion?.hasEarlier ?? false,
  };
}

const session = z.object({
  session: z.string(),
  is_you: z.boolean(),
  task: maybeText,
  title: maybeText.describe("Its task's, or else its label."),
  agent: z.enum(PROGRAMS).nullable(),
  where: z.enum(PLACES).nullable(),
  computer: maybeText.optional(),
  state: z.enum(SESSION_STATES),
  doing: maybeText,
  worktree: maybeText,
  base: maybeText.optional(),
  changed_at: time.optional(),
  note: maybeText,
  report: reportLine.nullable().optional(),
});
export type SessionData = z.output<typeof session>;

const computer = z.object({
  id: z.string(),
  name: z.string(),
  is_here: z.boolean(),
  is_default: z.boolean(),
  online: z.boolean(),
  last_seen_at: time.nullable(),
  your_start: maybeText.describe("What it would do with your start_session."),
  agents: z.array(z.object({ name: z.enum(AGENTS), mcp_servers: words })),
});
export type ComputerData = z.output<typeof computer>;

const project = z.object({
  key: z.string(),
  name: z.string(),
  open_tasks: z.int().describe("Counting stops at 1,000."),
  agent: z.enum(AGENTS).nullable(),
  model: maybeText,
  effort: maybeText,
});

const sessionInWorktree = z.object({
  session: z.string(),
  agent: z.enum(PROGRAMS),
  state: z.enum(SESSION_STATES),
  label: z.string().optional(),
  task: z.string().optional(),
});

const sessionHere = sessionInWorktree.extend({
  project: z.string(),
  worktree: z.string(),
  live: z.boolean(),
  activity: maybeText,
  folder: z.string(),
  started_at: time,
  exit_code: z.int().optional(),
  reason: z.string().optional(),
});

const worktree = z.object({
  name: z.string(),
  branch: maybeText,
  health: z.enum(["clean", "missing", "prunable"]),
  managed: z.boolean(),
  hidden: z.boolean(),
  folder: z.string(),
  sessions: z.array(sessionInWorktree),
});

const branch = z.object({ name: z.string(), remote: z.boolean(), checked_out_in: maybeText, unavailable: maybeText });

/** By tool. */
export const OUTPUTS = {
  list_projects: result.extend({ projects: z.array(project) }),
  list_tasks: result.extend({ tasks: z.array(listedTask), cursor: maybeText.describe("Gives the next page.") }),
  get_task: result.extend(task.shape),
  get_next_task: result.extend({ task: task.nullable() }),
  list_computers: result.extend({ computers: z.array(computer) }),
  list_sessions: result.extend({ sessions: z.array(session) }),
  whoami: sessionHere,
  get_session: sessionHere,
  list_worktrees: z.object({ worktrees: z.array(worktree) }),
  list_branches: z.object({ branches: z.array(branch) }),
  read_session_output: z.object({
    session: z.string(),
    lines: words,
    has_older: z.boolean(),
    screen: words.optional(),
  }),
};

export type ReadingToolName = keyof typeof OUTPUTS;
export type ToolOutput<Name extends ReadingToolName> = z.output<(typeof OUTPUTS)[Name]>;

export function hasOutput(name: string): name is ReadingToolName {
  return Object.hasOwn(OUTPUTS, name);
}
