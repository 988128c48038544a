/** Whether a task has settled, and how, wherever it runs. */
import { hasSettled } from "@handback/protocol/checks/verdict";
import type { CallOutput } from "@handback/protocol/link/calls";
import type { EntryStatus, QueueEntry } from "@handback/protocol/queue/state";
import { hasResult, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { describeEntry, needsApproval } from "@handback/protocol/queue/wording";
import { ACTIVE_STATES } from "@handback/protocol/sessions/vocabulary";
import { resultOf, type TaskResult } from "@handback/protocol/tasks/results";
import { isClosed, STATUS_NAMES } from "@handback/protocol/tasks/vocabulary";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { findDeletionOf } from "../deletions/kept-deletions.ts";
import { findQueueMarks } from "../queue/queue-marks.ts";
import { findOwnQueues, type StoredQueue } from "../queue/stored-queues.ts";
import { DOING_WORDS, standingOf } from "../sessions/doings.ts";
import { linesOf, type SessionLine } from "../sessions/list-sessions.ts";
import { findTasks, type KeyedTask, noSuchTask, type TaskReference } from "./find-task.ts";
import { selectTask } from "./get-task.ts";

interface Judgement {
  result: TaskResult;
  /** One line without a full stop. */
  words: string;
}

/** What is read once for a task and its prerequisites. */
interface Reading {
  tx: Work;
  queues: StoredQueue[];
  judged: Map<string, Judgement>;
}

/** A task that waits for one with another result will not start until someone acts. */
const GOES_ON: readonly TaskResult[] = ["pending", "passed", "unchecked", "done", "canceled"];

function fromEntry(result: TaskResult, entry: EntryStatus): Judgement {
  const words = describeEntry(entry, (time) => new Date(time).toISOString());
  return { result, words: entry.problem ? `${words}: ${entry.problem.replace(/\.$/, "")}` : words };
}

async function judgeWaiting(reading: Reading, entry: QueueEntry, queue: StoredQueue): Promise<Judgement> {
  const { reason } = entry;
  if (reason?.type !== "prerequisites") {
    const isHeld = needsApproval(entry) || reason?.type === "paused" || queue.isAtRest;
    return fromEntry(isHeld ? "needs_person" : "pending", entry);
  }
  for (const prerequisite of await findTasks(reading.tx, reason.keys)) {
    const { result, words } = await judgeOnce(reading, prerequisite);
    if (!GOES_ON.includes(result)) return { result: "needs_person", words: `Waits for ${prerequisite.key}: ${words}` };
  }
  return fromEntry("pending", entry);
}

/** The one at work, else the one that last took the task up, else the newest. */
async function findSession(tx: Work, { id: taskId, currentSessionId }: KeyedTask): Promise<SessionLine | undefined> {
  const [active] = await linesOf(tx, { taskId, state: { in: [...ACTIVE_STATES] } }, 1);
  return active ?? (await linesOf(tx, currentSessionId ? { id: currentSessionId } : { taskId }, 1))[0];
}

function judgeHandBack(task: KeyedTask, session: SessionLine | undefined): Judgement {
  // Work that a person marked finished has no report, and the checks of an earlier one do not speak for it.
  const checks = session?.report ? session.checks : null;
  if (!hasSettled(checks)) {
    return session?.isOffline
      ? { result: "pending", words: "Its computer is offline" }
      : { result: "needs_person", words: "Its checks have not settled in time" };
  }
  const status = resultOf(task.outcome ?? "done", checks, session?.workState === "merged");
  return fromEntry(status.state as TaskResult, status);
}

async function judge(reading: Reading, task: KeyedTask): Promise<Judgement> {
  const { tx, queues } = reading;
  const { lastLaunch, startedSinceLaunch } = await selectTask(tx, { id: task.id });
  if (!startedSinceLaunch && (lastLaunch?.state === "pending" || lastLaunch?.state === "waiting")) {
    if (lastLaunch.expiresAt > tx.now) return { result: "pending", words: "Its computer has been asked to start it" };
  }
  if (isClosed(task.status)) return { result: task.status as TaskResult, words: STATUS_NAMES[task.status] };

  const entries = queues.flatMap((queue) =>
    queue.entries
      .filter(({ taskId, reason }) => taskId === task.id && reason?.type !== "taken")
      .map((entry) => ({ entry, queue })),
  );
  const open = entries.find(({ entry }) => isUnfinished(entry.state));
  const session = await findSession(tx, task);
  if (session?.doing && session.doing !== "left_running") {
    const result = standingOf(session.doing) === "needs_person" ? "needs_person" : "pending";
    return { result, words: `Session ${session.shortId}: ${DOING_WORDS[session.doing]}` };
  }
  if (open?.entry.state === "waiting") return judgeWaiting(reading, open.entry, open.queue);
  if (task.status === "in_review") return judgeHandBack(task, session);
  // Its computer has yet to say whether it resumes the session that has ended.
  if (open) return fromEntry("pending", open.entry);

  if ((await findQueueMarks(tx)).get(task.id)?.isTeammates)
    return { result: "pending", words: "In a teammate's queue" };
  const stuck = entries.find(({ entry }) => !hasResult(entry.state) && entry.state !== "dropped");
  if (stuck) return fromEntry("needs_person", stuck.entry);
  if (session?.state === "failed") return fromEntry("needs_person", { state: "failed_start" });
  if (session?.state === "stopped") return fromEntry("needs_person", { state: "needs_person", need: "stopped" });
  return { result: "unstarted", words: "Neither started nor queued" };
}

async function judgeOnce(reading: Reading, task: KeyedTask): Promise<Judgement> {
  const known = reading.judged.get(task.id);
  if (known) return known;
  // A queue's reasons can be behind the dependencies, and so could form a circle.
  reading.judged.set(task.id, { result: "pending", words: "" });
  const judgement = await judge(reading, task);
  reading.judged.set(task.id, judgement);
  return judgement;
}

/** A key must name a task, or one that can still be restored. An id that names none any more is that of a deleted one. */
export function getTaskResult(ctx: Context, reference: TaskReference): Promise<CallOutput<"task_result">> {
  return readWorkspace(ctx, async (tx) => {
    const [task] = await findTasks(tx, [reference]);
    if (!task && typeof reference === "string" && !(await findDeletionOf(tx, reference))) throw noSuchTask(reference);
    if (!task) return { result: "deleted", words: "Deleted" };
    const judgement = await judgeOnce({ tx, queues: await findOwnQueues(tx), judged: new Map() }, task);
    return { ...judgement, task: { id: task.id, workspaceId: tx.workspaceId, key: task.key } };
  });
}
