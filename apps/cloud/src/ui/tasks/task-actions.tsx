/** The next steps for a task: in the page's bar on a wide screen, under the thumb on a phone. */

import { wasStoppedByChecks } from "@handback/protocol/checks/merge-rules";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { isClosed, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { ButtonLink } from "../kit/link.tsx";
import { ThumbBar } from "../kit/page.tsx";
import { pathsIn } from "../paths.ts";
import { ReplyButton } from "../reports/reply-button.tsx";
import type { ReplyOffer } from "../reports/reply-offer.ts";
import { DoneOrMerge } from "../review/done-or-merge.tsx";
import { StartButton } from "./start-button.tsx";
import { startOffer } from "./start-offer.ts";

interface TaskActionsProps {
  detail: TaskDetail;
  computers: ComputerView[];
  reply: ReplyOffer | null;
  /** Where to go once the task is dealt with. */
  children: ReactNode;
}

export function TaskActions({ detail, computers, reply, children }: TaskActionsProps): ReactNode {
  const { task, sessions } = detail;
  const doer = whoDoes(task, task.project);
  const isOpen = !isClosed(task.status);
  const isAtWork = sessions.some(({ state }) => isActive(state));
  const isToReview = task.status === "in_review" || doer === "human";
  const reviewed = sessions.find(({ id }) => id === reply?.sessionId);
  const mayHaveDiff = Boolean(reviewed?.worktree) && reviewed?.worktreeState !== "replaceable";
  const isHeldByChecks =
    !["none", "passed"].includes(verdictOf(reviewed?.checks)) || wasStoppedByChecks(reviewed?.checkedMerge);
  const offer = startOffer(detail, computers);
  const start = offer && (
    <StartButton
      {...offer}
      label={sessions.length > 0 ? "Start again" : "Start"}
      variant={isToReview ? "quiet" : detail.queued?.state === "waiting" ? "plain" : "primary"}
    />
  );
  return (
    <>
      <ButtonLink href={pathsIn(task.workspaceId).editTask(task.key)} variant="quiet">
        <Pencil />
        Edit
      </ButtonLink>
      {isToReview && start}
      <ThumbBar>
        {reply && <ReplyButton offer={reply} kind="changes" />}
        {isOpen && !isAtWork && (
          <DoneOrMerge
            isNextStep={isToReview && !isHeldByChecks}
            hasWorktree={Boolean(reply?.computer) && mayHaveDiff}
            workspaceId={task.workspaceId}
            task={task.key}
          />
        )}
        {!isToReview && start}
        {children}
      </ThumbBar>
    </>
  );
}
