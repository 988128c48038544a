/** What holds a task up, at the top of its page. */

import type { Prompt } from "@handback/protocol/sessions/prompts";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import { updateTaskAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { StoredFiles } from "../attachments/stored-files.tsx";
import { ActionButton } from "../kit/action-button.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { ConflictsNotice } from "../review/conflicts.tsx";
import { OutdatedNotices } from "../review/outdated-notices.tsx";
import { LastOutput, ProblemNotice } from "../sessions/problem-notice.tsx";
import { SessionAsks } from "../sessions/session-asks.tsx";
import { UnsentAnswers } from "../sessions/unsent-answers.tsx";
import type { AgentAtWork } from "./agent-at-work.ts";
import { REPLY_NAMES } from "./exact-text.tsx";
import { StartNotice } from "./start-notice.tsx";
import { OlderTextNotice } from "./tell-agent.tsx";

interface TaskNoticesProps {
  detail: TaskDetail;
  session: TaskDetail["sessions"][number] | undefined;
  computers: readonly ComputerView[];
  prompts: readonly Prompt[];
  atWork: AgentAtWork | undefined;
  now: Date;
}

export function TaskNotices({ detail, session, computers, prompts, atWork, now }: TaskNoticesProps): ReactNode {
  const { task, sessions, answers, launches } = detail;
  const computerOf = (on: { computerId: string | null }): ComputerView | undefined =>
    computers.find(({ id }) => id === on.computerId);
  const isOpen = !isClosed(task.status);
  const shownLaunches = launches.filter(({ type }) => isOpen || type !== "start");
  const lastEvent = session?.history.at(-1);
  const hasFallenBack = session && hasHandedBack(session.state) && lastEvent?.type === "failed";
  return (
    <>
      {task.status === "canceled" && (
        <Notice tone="neutral" title="This task is canceled">
          <p>Nothing starts on it until you reopen it.</p>
          <ActionButton
            label="Reopen"
            action={updateTaskAction.bind(null, task.workspaceId, { task: task.key, status: "todo" })}
          />
        </Notice>
      )}
      {session && <SessionAsks {...{ session, prompts, answers }} computer={computerOf(session)} />}
      {shownLaunches.map((launch) => (
        <StartNotice key={launch.id} workspaceId={task.workspaceId} start={launch} computer={computerOf(launch)} />
      ))}
      {hasFallenBack && shownLaunches.length === 0 && (
        <Notice tone="bad" title="Sending back failed">
          <Explanation text={lastEvent.text} />
          <LastOutput session={session} />
          <p>What you wrote is kept with the report.</p>
        </Notice>
      )}
      {session && isOpen && (
        <ProblemNotice session={session} computer={computerOf(session)} prompts={prompts} now={now} />
      )}
      <UnsentAnswers within={sessions.map(({ id }) => id)} open={session?.questions.map(({ id }) => id) ?? []} />
      {session && <OutdatedNotices {...{ detail, session, isOpen }} computer={computerOf(session)} />}
      {session && <ConflictsNotice workspaceId={task.workspaceId} tasks={session.conflictingTasks} />}
      {atWork?.hasOlderText && <OlderTextNotice atWork={atWork} />}
      {task.reply && isOpen && (
        <Notice tone="neutral" title={`${REPLY_NAMES[task.reply.kind]}, which the agent reads first`}>
          <p className="line-clamp-6 whitespace-pre-wrap">{task.reply.text}</p>
          <StoredFiles workspaceId={task.workspaceId} files={task.reply.attachments} />
        </Notice>
      )}
    </>
  );
}
