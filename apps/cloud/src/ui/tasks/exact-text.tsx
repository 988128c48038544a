/** A task as its agent will read it. It is not rendered, because Markdown can hide text. */

import type { Brief, Reply } from "@handback/protocol/tasks/brief";
import { formatDiscussion } from "@handback/protocol/tasks/discussion";
import { describeSource } from "@handback/protocol/tasks/source";
import { numbered } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { StoredFiles } from "../attachments/stored-files.tsx";
import { revealHidden } from "./reveal-hidden.ts";

export const REPLY_NAMES: Record<Reply["kind"], string> = { changes: "Changes requested", answers: "Answers" };

const BOX = "space-y-3 whitespace-pre-wrap rounded-md border bg-subtle p-3 font-mono text-xs/5";

/** Any other text that a program will be given, or has given. */
export function Verbatim({ text }: { text: string }): ReactNode {
  return <p className={BOX}>{revealHidden(text)}</p>;
}

export function ExactText({ workspaceId, task }: { workspaceId: string; task: Brief }): ReactNode {
  return (
    <div className={BOX}>
      {task.reply && (
        <div className="space-y-3 border-b pb-3">
          <p>{revealHidden(`${REPLY_NAMES[task.reply.kind]}:\n${task.reply.text}`)}</p>
          <StoredFiles workspaceId={workspaceId} files={task.reply.attachments} />
        </div>
      )}
      <p className="font-semibold">{revealHidden(`${task.key}: ${task.title}`)}</p>
      {task.importedFrom && <p className="text-warn">{revealHidden(describeSource(task.importedFrom))}</p>}
      {task.description && <p>{revealHidden(task.description)}</p>}
      {task.doneWhen.length > 0 && <p>{revealHidden(`Done when:\n${numbered(task.doneWhen)}`)}</p>}
      <StoredFiles workspaceId={workspaceId} files={task.attachments} />
      {task.discussion && <p className="border-t pt-3">{revealHidden(formatDiscussion(task.discussion))}</p>}
    </div>
  );
}
