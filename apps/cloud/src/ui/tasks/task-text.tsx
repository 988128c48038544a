/** The parts of a task's page that hold what was planned. */

import type { TaskSource } from "@handback/protocol/tasks/source";
import type { ReactNode } from "react";
import type { FullTask } from "../../core/tasks/get-task.ts";
import type { Dependents } from "../../core/tasks/get-waiting.ts";
import { NumberedList } from "../kit/list.tsx";
import { Markdown } from "../kit/markdown.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import type { AgentAtWork } from "./agent-at-work.ts";
import { Dependencies } from "./dependencies.tsx";
import { EditableText } from "./editable-text.tsx";
import { revealHidden } from "./reveal-hidden.ts";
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

export function ImportedFrom({ source: { name, item, url } }: { source: TaskSource }): ReactNode {
  return (
    <p className="text-muted text-sm">
      Imported from {revealHidden(name)}
      {(item || url) && ": "}
      <OutsideLink href={url}>{revealHidden(item ?? url ?? "")}</OutsideLink>
    </p>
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
