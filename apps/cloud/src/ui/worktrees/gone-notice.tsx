/** Says that a session's worktree is gone, and offers what can still be done. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Notice } from "../kit/notice.tsx";
import { foldersOf } from "./project-folder.ts";
import { RestoreButton } from "./restore-button.tsx";

interface GoneNoticeProps {
  project: ProjectIdentity;
  computer: ComputerView;
  session: SessionView;
  isTaskClosed: boolean;
}

export function GoneNotice({ project, computer, session, isTaskClosed }: GoneNoticeProps): ReactNode {
  const { worktree, worktreeState, taskId } = session;
  if (worktreeState !== "gone" && worktreeState !== "replaceable") return null;
  const [folder] = foldersOf(project, [computer]);
  const deleted = folder?.repository?.deleted?.find(({ name }) => name === worktree);
  const onTask = isTaskClosed ? "reopen the task and start it again" : "start the task again";
  const instead = taskId ? onTask : "start a new session";
  const next =
    worktreeState === "replaceable"
      ? "If the session goes on, it gets a new one with only what was committed."
      : `The session cannot go on without it. For more work, ${deleted ? "restore it, or " : ""}${instead}.`;
  return (
    <Notice tone="neutral" title="Its worktree is gone">
      <p>{next}</p>
      {folder && deleted && <RestoreButton folder={folder} deleted={deleted} />}
    </Notice>
  );
}
