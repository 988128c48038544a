/** Leads from a task that has just been merged, closed or sent back to the next one to review. */
import { isUnderWay } from "@handback/protocol/checks/merge-rules";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Context } from "../../core/context.ts";
import type { Inbox } from "../../core/inbox/get-inbox.ts";
import { listQueues } from "../../core/queue/list-queues.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { ButtonLink } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";
import { reviewOrder } from "../queue/queue-groups.ts";

/** Someone who opens the task later than this is not in the middle of reviewing. */
const RECENT_SECONDS = 60 * 60;

interface NextToReviewProps {
  ctx: Context;
  detail: TaskDetail;
  session: SessionView | undefined;
  readInbox(ctx: Context): Promise<Inbox>;
}

function isMerged(session: SessionView | null): boolean {
  return session?.workState === "merged" || isUnderWay(session?.checkedMerge);
}

/** The task's own queue comes first, in its order, and then whatever has waited longest in the Inbox. */
export async function NextToReview({ ctx, detail, session, readInbox }: NextToReviewProps): Promise<ReactNode> {
  const { task, reports, launches } = detail;
  if (!session) return null;
  const isRecent = ctx.services.now().getTime() / 1000 - task.arrival < RECENT_SECONDS;
  const isOver = isClosed(task.status);
  const isDealtWith =
    task.status === "in_review"
      ? isMerged(session) || launches.some(({ type, state }) => type === "send_back" && state === "pending")
      : isRecent && (isOver || task.reply !== null || Boolean(reports[0]?.replyKind));
  if (!isDealtWith) return null;

  const queue = (await listQueues(ctx)).find(({ entries }) => entries.some(({ taskId }) => taskId === task.id));
  const queued = reviewOrder(queue?.entries ?? []).map(({ key, session }) => ({ key, session }));
  const others = (await readInbox(ctx)).items.flatMap((item) =>
    item.kind === "review" && "session" in item && item.session.task
      ? { key: item.session.task.key, session: item.session }
      : [],
  );
  // What a queue leaves out of its order was built on work that is not settled.
  const unqueued = others.filter(({ key }) => !queue?.entries.some((entry) => entry.key === key));
  const next = [...queued, ...unqueued].find(({ key, session }) => key !== task.key && !isMerged(session));
  const paths = pathsIn(ctx.workspaceId);
  if (!next) return queue && <ButtonLink href={paths.queue}>Back to the queue</ButtonLink>;
  return (
    <ButtonLink href={paths.task(next.key)} variant={task.status === "in_review" ? "plain" : "primary"}>
      Next: {next.key}
      <ArrowRight />
    </ButtonLink>
  );
}
