/** A task's own dialog for starting it again or writing back, opened over the Inbox. */

import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { failureReply } from "../checks/failure-reply.ts";
import { Notice } from "../kit/notice.tsx";
import { replyOffer } from "../reports/reply-offer.ts";
import { mergeFailure } from "../review/merge-failure.ts";
import { startOffer } from "../tasks/start-offer.ts";
import { LazyDialog, WhileDialogOpen } from "./on-demand.tsx";

interface TaskDialogProps {
  dialog: string;
  detail: TaskDetail;
  userId: string;
  computers: ComputerView[];
}

export function TaskDialog({ dialog, detail, userId, computers }: TaskDialogProps): ReactNode {
  const { task, sessions } = detail;
  const session = sessions.find(({ id }) => id === task.currentSessionId);
  const start = dialog === "start" && startOffer(detail, computers);
  if (start) return <LazyDialog key={task.key} start={start} />;
  const offer = dialog !== "start" && replyOffer(detail, session, userId, computers);
  const failure =
    dialog === "failure" ? (mergeFailure(session?.checkedMerge) ?? failureReply(session?.checks)) : undefined;
  if (offer) return <LazyDialog reply={{ offer, kind: dialog === "answers" ? "answers" : "changes", ...failure }} />;
  return (
    <WhileDialogOpen>
      <div className="border-b p-4 md:px-5">
        <Notice tone="neutral">That cannot be done for {task.key} as it now stands. Its page says more.</Notice>
      </div>
    </WhileDialogOpen>
  );
}
