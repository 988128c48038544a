/** A task's properties. */

import type { ReactNode } from "react";
import type { FullTask } from "../../core/tasks/get-task.ts";
import { BLANK_VALUES, valuesOf } from "../../core/tasks/task-values.ts";
import type { Member } from "../../core/workspaces/list-members.ts";
import { Fact, Facts } from "../kit/list.tsx";
import { AssigneeField } from "../workspaces/assignee-field.tsx";
import { LabelsField } from "./labels-field.tsx";
import { PropertyPickers } from "./property-pickers.tsx";
import { describeField, FORM_FIELDS, formatField, TASK_CONTROLS, WORDING_FIELDS } from "./task-controls.ts";

const SHOWN_OTHERWISE = [
  ...WORDING_FIELDS,
  "status",
  "priority",
  "labels",
  "assignee",
  "done_by",
  "computer",
  "base",
  "waits_for",
];
/** Each is listed while it differs from a new task's. */
const LISTED = FORM_FIELDS.filter((field) => !SHOWN_OTHERWISE.includes(field));

interface TaskFactsProps {
  task: FullTask;
  /** The base that its current session got at its start. */
  sessionBase: string | null | undefined;
  /** Left out where nobody else can be one. */
  members?: Member[] | undefined;
}

export function TaskFacts({ task, sessionBase, members }: TaskFactsProps): ReactNode {
  const { key, status, priority, doneBy, workspaceId, assigneeId, assigneeEmail } = task;
  const values = valuesOf(task, []);
  const listed = LISTED.map((field) => {
    const text = formatField(field, values[field]);
    if (text === formatField(field, BLANK_VALUES[field])) return null;
    return (
      <Fact key={field} name={TASK_CONTROLS[field].label}>
        {describeField(field, text, { project: task.project, computers: [] })}
      </Fact>
    );
  });
  return (
    <section aria-label="Properties">
      <Facts>
        <PropertyPickers task={{ key, status, priority, doneBy }} project={task.project} />
        {members && <AssigneeField task={{ workspaceId, key, assigneeId, assigneeEmail }} members={members} />}
        <LabelsField workspaceId={workspaceId} project={task.project.key} task={key} labels={task.labels} />
        {task.computerName && <Fact name="Computer">{task.computerName}</Fact>}
        {(task.base || sessionBase) && (
          <Fact name="Base">
            <code className="break-all text-xs">{sessionBase ?? task.base}</code>
            {sessionBase && task.base && sessionBase !== task.base && (
              <p className="text-muted text-xs">
                The task is set to <code className="break-all">{task.base}</code>, which applies when you start it
                again.
              </p>
            )}
          </Fact>
        )}
        {listed}
      </Facts>
    </section>
  );
}
