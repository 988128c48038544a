/** The tasks that an import would make, and what it would leave out. */
import { IMPORTED_SHOWN } from "@handback/protocol/tasks/amounts";
import type { ImportResult } from "@handback/protocol/tasks/import";
import { describePresent } from "@handback/protocol/tasks/import-text";
import { STATUS_NAMES } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

function PreviewedTask({ task }: { task: ImportResult["tasks"][number] }): ReactNode {
  const { title, status, priority, description, doneWhen = [], labels = [] } = task;
  const facts = [status !== "todo" && STATUS_NAMES[status], priority !== "none" && `${priority} priority`, ...labels];
  return (
    <li className="space-y-0.5 px-3 py-2">
      <p className="font-medium">{revealHidden(title)}</p>
      <p className="text-muted text-xs empty:hidden">{revealHidden(facts.filter(Boolean).join(" · "))}</p>
      {description && <p className="line-clamp-2 text-muted">{revealHidden(description)}</p>}
      {doneWhen.length > 0 && <p className="text-muted text-xs">Done when</p>}
      {doneWhen.map((item, index) => (
        <p key={index} className="line-clamp-2 pl-3">
          {index + 1}. {revealHidden(item)}
        </p>
      ))}
    </li>
  );
}

export function ImportPreview({ result }: { result: ImportResult }): ReactNode {
  const added = result.tasks.filter(({ isNew }) => isNew);
  const notes = [...describePresent(result), ...result.notes];
  return (
    <>
      {notes.length > 0 && <Notice tone="neutral">{revealHidden(notes.join("\n"))}</Notice>}
      {added.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll a long one
        <ol aria-label="Tasks to add" tabIndex={0} className="divide-y rounded-md border">
          {added.slice(0, IMPORTED_SHOWN).map((task, index) => (
            <PreviewedTask key={index} task={task} />
          ))}
        </ol>
      )}
      {added.length > IMPORTED_SHOWN && (
        <p className="text-muted">And {count(added.length - IMPORTED_SHOWN, "more task")}.</p>
      )}
    </>
  );
}
