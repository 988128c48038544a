/** `handback queue`: hands this computer several tasks with one approval, and looks after them. */
import { LIMITS } from "@handback/protocol/limits";
import { checkQueue } from "@handback/protocol/queue/approval";
import type { QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { summarizeQueue } from "@handback/protocol/queue/summary";
import { hasResult, isFinal } from "@handback/protocol/queue/vocabulary";
import { describeEntry } from "@handback/protocol/queue/wording";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { describeElsewhere, workElsewhere } from "@handback/protocol/tasks/starting-point";
import { count, paragraphs } from "@handback/protocol/wording";
import type { QueueOrder } from "../control/contract.ts";
import { programLine } from "../installation.ts";
import { namesTask } from "../policy/launch-action.ts";
import { type PreparedQueue, prepareQueue } from "../policy/prepare-queue.ts";
import { requirePairing } from "../store/pairing.ts";
import { ProjectFolders, requireProject } from "../store/project-folders.ts";
import { askYesOrNo, commandLine, type JsonOption, paths, show, table, warn } from "./context.ts";
import { describeState, describeTasks, scheduleRows } from "./describe-queue.ts";
import { withRelay } from "./relay-client.ts";
import { launchChoices, type StartOptions } from "./start.ts";
import { formatTime, parseTime } from "./times.ts";

export interface AddOptions extends Pick<StartOptions, "agent" | "model" | "effort" | "workspace" | "json"> {
  atOnce?: number;
  at?: string;
  hours?: number;
  withPrerequisites?: boolean;
  yes?: boolean;
}

/** The JSON has the same shape whether or not there is a queue. */
function showQueue(options: JsonOption, queue: QueueState | null, heading?: string): void {
  const entries = queue?.entries ?? [];
  const data = {
    ...{ id: null, atOnce: null, isPaused: false, isAtRest: true, pausedAgents: [] },
    ...queue,
    entries: entries.map((entry) => ({ ...entry, description: describeEntry(entry, formatTime) })),
    summary: summarizeQueue(entries),
  };
  const none = `Nothing is queued. To queue tasks, run:\n  ${commandLine("queue add TASK...")}`;
  show(options, data, queue && entries.length > 0 ? paragraphs(heading, describeState(queue)) : none);
}

async function order(options: JsonOption, action: QueueOrder, heading: string): Promise<void> {
  const { queue } = await withRelay((relay) => relay.call("changeQueue", action));
  showQueue(options, queue, heading);
}

function checkRange(option: string, value: number | undefined, most: number): void {
  if (value === undefined || (value >= 1 && value <= most)) return;
  throw new Refusal("invalid_input", `${option} takes a number from 1 to ${most}.`);
}

/** What the owner would want to know before leaving the queue alone. */
function remarksOn({ action, leftOut }: PreparedQueue, computerId: string): string[] {
  const parts = { projects: new ProjectFolders(paths), program: programLine(paths.home) };
  const projects = action.entries.map(({ start }) => requireProject(parts, start.project));
  const unchecked = projects.filter(({ checks }) => checks.length === 0).map(({ key }) => key);
  const remarks = [
    ...leftOut.map((line) => `Left out, so what builds on it waits: ${line}`),
    ...action.entries.flatMap(({ start }) => workElsewhere(start, computerId).map(describeElsewhere)),
    ...unchecked.map((key) => `${key} has no checks, so the queue goes on from an agent's word that it is done.`),
  ];
  return [...new Set(remarks)];
}

/** With nobody to ask, naming a task approves it, as it does for `start`. The server may add none unseen. */
async function confirm({ action, added }: PreparedQueue, { yes, json }: AddOptions): Promise<void> {
  if (yes) return;
  if (process.stdin.isTTY && !json) {
    if (await askYesOrNo(`Queue ${count(action.entries.length, "task")}?`)) return;
    throw new Refusal("refused", "Nothing was queued.");
  }
  if (added.length === 0) return;
  throw new Refusal("refused", `Nothing was queued. To queue ${added.join(", ")} too, add: --yes`);
}

export async function add(tasks: string[], options: AddOptions): Promise<void> {
  const { atOnce, hours, at = "now", withPrerequisites } = options;
  checkRange("--at-once", atOnce, LIMITS.queuedAtOnce);
  checkRange("--hours", hours, LIMITS.queueHours);
  const { computerId } = requirePairing(paths);
  const prepared = await withRelay(async (relay) => {
    const { now } = await relay.call("queue", null);
    const found = await prepareQueue(
      async (input) => (await relay.call("callServer", { name: "prepare_queue", input })).output,
      { tasks, withPrerequisites, ...launchChoices(tasks[0] ?? "", options) },
      { atOnce, hours, beginsAt: parseTime(at, now) },
    );
    checkQueue(found.action, now);
    return found;
  });
  const { action } = prepared;
  const remarks = remarksOn(prepared, computerId);
  // With --json, standard output holds nothing else.
  const approval = `${paragraphs(describeTasks(action), table(scheduleRows(action)))}\n`;
  if (options.json) warn(approval);
  else show(options, null, approval);
  for (const remark of remarks) warn(remark);
  await confirm(prepared, options);
  await order(options, action, `Queued ${count(action.entries.length, "task")}.`);
}

export async function list(options: JsonOption): Promise<void> {
  showQueue(options, (await withRelay((relay) => relay.call("queue", null))).queue);
}

async function readEntries(): Promise<QueueEntry[]> {
  return (await withRelay((relay) => relay.call("queue", null))).queue?.entries ?? [];
}

function isOver({ state }: QueueEntry): boolean {
  return hasResult(state) || isFinal(state);
}

/** Two workspaces may both have the key. It then means the task of the project in whose folder the command is run. */
function findEntry(entries: QueueEntry[], typed: string): QueueEntry {
  const named = entries.filter(({ key, taskId }) => namesTask(typed, { key, id: taskId }));
  const meant = named.length > 1 && new ProjectFolders(paths).withKey(parseTaskKey(typed)?.projectKey ?? "");
  const found = named.find(({ projectId }) => !meant || projectId === meant.id);
  if (found) return found;
  throw new Refusal("not_found", `"${typed}" is not in the queue. To list it: ${commandLine("queue list")}`);
}

export async function remove(tasks: string[], options: JsonOption): Promise<void> {
  const all = await readEntries();
  const entries = [...new Set(tasks.map((typed) => findEntry(all, typed)))];
  const over = entries.find((entry) => isOver(entry) && entry.state !== "removed");
  if (over)
    throw new Refusal(
      "conflict",
      `Nothing was removed, since ${over.key} is over: ${describeEntry(over, formatTime)}.`,
    );
  await order(
    options,
    { type: "remove_queued", entryIds: entries.map(({ id }) => id) },
    `Removed ${entries.map(({ key }) => key).join(", ")}.`,
  );
}

/** A pause does not pass to the next queue, so one that would hold nothing is refused. */
export async function pause(options: JsonOption): Promise<void> {
  if ((await readEntries()).every(isOver)) throw new Refusal("conflict", "The queue has nothing left to pause.");
  await order(options, { type: "pause_queue" }, "Nothing more starts. What runs goes on.");
}

export function resume(options: JsonOption): Promise<void> {
  return order(options, { type: "resume_queue" }, "The queue goes on.");
}

export function stop(options: JsonOption): Promise<void> {
  return order(options, { type: "stop_queue" }, "Everything that was unfinished is stopped and removed.");
}
