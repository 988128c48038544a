/** What a task's page says of its queue: why it waits there and, once it is reviewed, what it still holds. */
import { describeLeaving, needsApproval } from "@handback/protocol/queue/wording";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Context } from "../../core/context.ts";
import { listQueues } from "../../core/queue/list-queues.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { ButtonLink } from "../kit/link.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { EntryButtons } from "./entry-buttons.tsx";
import { QueueButton } from "./open-dialog.tsx";
import { EntryWords } from "./queue-words.tsx";

export async function QueuedNotice({
  ctx,
  detail,
  computers,
}: {
  ctx: Context;
  detail: TaskDetail;
  computers: readonly ComputerView[];
}): Promise<ReactNode> {
  const { task, sessions, queued } = detail;
  if (!queued || isClosed(task.status) || (queued.state !== "waiting" && !queued.problem)) return null;
  const computer = computers.find(({ id }) => id === queued.computerId);
  if (!computer) return <Notice tone="neutral">A teammate has queued this task on {queued.computerName}.</Notice>;
  const lines = computer.online ? [] : (await listQueues(ctx)).flatMap(({ entries }) => entries);
  if (lines.some(({ id, isLeaving }) => id === queued.entryId && isLeaving)) {
    return <Notice tone="neutral">{describeLeaving(computer.name)}.</Notice>;
  }
  const isQueueable = task.status !== "in_review" && !sessions.some(({ state }) => isActive(state));
  return (
    <Notice tone={queued.problem || needsApproval(queued) ? "warn" : "neutral"} title={`Queued on ${computer.name}`}>
      <p>
        <EntryWords entry={queued} />.
      </p>
      {queued.problem && <Explanation text={queued.problem} />}
      <div className="flex flex-wrap gap-2">
        <ButtonLink href={pathsIn(task.workspaceId).queue}>See the queue</ButtonLink>
        <EntryButtons {...{ computer, isQueueable }} entry={queued} entryId={queued.entryId} task={task.key} />
      </div>
    </Notice>
  );
}

/** For a task that was marked finished or done without passing. Its dependents do not go on by themselves. */
export async function HeldDependents({
  ctx,
  detail: { task },
}: {
  ctx: Context;
  detail: TaskDetail;
}): Promise<ReactNode> {
  if (task.status !== "in_review" && task.status !== "done") return null;
  return (await listQueues(ctx)).map(({ computerId, computerName, entries }) => {
    const held = entries.filter(({ reason }) => reason?.type === "unproven" && reason.keys.includes(task.key));
    const keys = held.map(({ key }) => key);
    return (
      keys.length > 0 && (
        <Notice key={computerId} tone="warn" title={`The queue still holds ${keys.join(", ")}`}>
          <p>{computerName} did not see this task pass, so building on it takes a new approval.</p>
          <QueueButton query={{ add: keys.join(","), on: computerId }}>Approve again</QueueButton>
        </Notice>
      )
    );
  });
}
