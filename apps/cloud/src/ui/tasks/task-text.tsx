/** The parts of a task's page that hold what was planned. */

import type { ReactNode } from "react";
import type { FullTask } from "../../core/tasks/get-task.ts";
import type { Dependents } from "../../core/tasks/get-waiting.ts";
import { NumberedList } from "../kit/list.tsx";
import { Markdown } from "../kit/markdown.tsx";
import type { AgentAtWork } from "./agent-at-work.ts";
import { Dependencies } from "./dependencies.tsx";
import { EditableText } from "./editable-text.tsx";
import { TaskAttachments } from "./task-attachments.tsx";

const NONE = <p className="text-muted">None yet.</p>;

interface TextProps {
  task: FullTask;
  atWork: AgentAtWork | undefined;
}

export function TaskTitle({ task, atWork }: TextProps): ReactNode {
  return (
    <EditableText workspaceId={task.workspaceId} task={task.key} field="title" saved={task.title} atWork={atWork}>
      <h2 className="min-w-0 font-semibold text-lg tracking-tight md:text-xl">{task.title}</h2>
    </EditableText>
  );
}

export function TaskText({ task, atWork, dependents }: TextProps & { dependents: Dependents }): ReactNode {
  const named = { workspaceId: task.workspaceId, task: task.key };
  return (
    <>
      <TaskAttachments {...named} saved={task.attachments}>
        <EditableText {...named} field="description" saved={task.description} atWork={atWork}>
          {task.description ? <Markdown>{task.description}</Markdown> : NONE}
        </EditableText>
        <EditableText {...named} field="done_when" saved={task.doneWhen} atWork={atWork}>
          {task.doneWhen.length > 0 ? <NumberedList items={task.doneWhen} /> : NONE}
        </EditableText>
      </TaskAttachments>
      <Dependencies {...named} project={task.project.key} waitsFor={task.waitsFor} dependents={dependents} />
    </>
  );
}
