/** Sends changes to tasks, announces them, asks what has to be asked first, and says when one was undone. */
import { isRefusal } from "@handback/protocol/refusal";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import { type ReactNode, startTransition, useState } from "react";
import { updateTaskAction } from "../../app/_actions/planning.ts";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import type { TaskEdit } from "../../core/tasks/update-task.ts";
import { unwrap } from "../browser/result.ts";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { type Question, questionIn, StatusQuestion } from "./status-question.tsx";
import { PRIORITY_NAMES, STATUS_NAMES } from "./task-marks.tsx";

/** A change that is made to a task where it stands, and shown before the server has answered. */
export type TaskChange = Pick<
  TaskEdit,
  "task" | "status" | "priority" | "done_by" | "beside" | "endsSession" | "leavesUnmerged"
>;
export type TaskProperties = Pick<TaskLine, "key" | "status" | "priority" | "doneBy">;

interface TaskChanges {
  change(change: TaskChange): void;
  /** To be rendered once. */
  feedback: ReactNode;
}

/** The task as it will be once the change is made. */
export function withChange<Task extends TaskProperties>(task: Task, change: TaskChange): Task {
  const { status = task.status, priority, done_by: doneBy = task.doneBy } = change;
  return { ...task, status, priority: priority ?? task.priority, doneBy };
}

function describe({ task, status, beside, priority, done_by: doneBy }: TaskChange): string {
  if (priority) return `${task}: ${PRIORITY_NAMES[priority]}.`;
  if (doneBy !== undefined) return `${task}: ${doneBy ? DOER_NAMES[doneBy] : "the project's agent"}.`;
  return `Moved ${task}${status ? ` to ${STATUS_NAMES[status]}` : ""}${beside ? ` ${beside.side} ${beside.task}` : ""}.`;
}

/** `showAtOnce` is a `useOptimistic` setter, so React takes back what the server did not accept. */
export function useTaskChanges(workspaceId: string, showAtOnce: (change: TaskChange) => void): TaskChanges {
  const [announcement, announce] = useState("");
  const [error, setError] = useState<string | null>(null);
  const [question, ask] = useState<(Question & { change: TaskChange }) | null>(null);

  function change(wanted: TaskChange): void {
    setError(null);
    ask(null);
    announce(describe(wanted));
    startTransition(async () => {
      showAtOnce(wanted);
      try {
        await unwrap(updateTaskAction(workspaceId, wanted));
      } catch (problem) {
        announce("");
        const asked = questionIn(problem);
        if (!isRefusal(problem)) setError(`The server did not answer, so ${wanted.task} may be unchanged. Try again.`);
        else if (asked) ask({ ...asked, change: wanted });
        else setError(`${wanted.task} was not changed. ${problem.forPeople}`);
      }
    });
  }

  const feedback = (
    <>
      <p aria-live="polite" className="sr-only">
        {announcement}
      </p>
      {error && (
        <div className="fixed inset-x-4 bottom-32 z-30 mx-auto max-w-md rounded-lg bg-surface shadow-lg md:bottom-6">
          <Notice tone="bad">
            <p>{error}</p>
            <Button onClick={() => setError(null)}>Dismiss</Button>
          </Notice>
        </div>
      )}
      {question && (
        <StatusQuestion
          {...{ workspaceId, question }}
          task={question.change.task}
          onAgree={(consent) => change({ ...question.change, ...consent })}
          onClose={() => ask(null)}
        />
      )}
    </>
  );
  return { change, feedback };
}
