/** A task's properties. */
import type { ReactNode } from "react";
import type { FullTask } from "../../core/tasks/get-task.ts";
import type { Member } from "../../core/workspaces/list-members.ts";
import { Fact, Facts } from "../kit/list.tsx";
import { AssigneeField } from "../workspaces/assignee-field.tsx";
import { PropertyPickers } from "./property-pickers.tsx";
import { PLACE_NAMES } from "./task-marks.tsx";

/** `members` is left out where nobody else can be one. */
export function TaskFacts({ task, members }: { task: FullTask; members?: Member[] | undefined }): ReactNode {
  const { key, status, priority, doneBy, workspaceId, assigneeId } = task;
  return (
    <section aria-label="Properties">
      <Facts>
        <PropertyPickers task={{ key, status, priority, doneBy }} project={task.project} />
        {members && <AssigneeField task={{ workspaceId, key, assigneeId }} members={members} />}
        {task.runIn !== "terminal" && <Fact name="Runs in">{PLACE_NAMES[task.runIn]}</Fact>}
        {task.computerName && <Fact name="Computer">{task.computerName}</Fact>}
        {task.needs.length > 0 && <Fact name="Needs">{task.needs.join(", ")}</Fact>}
      </Facts>
    </section>
  );
}
