/** Sends changes to tasks, announces them, asks before one ends a session, and says when one was undone. */
import { isRefusal } from "@handback/protocol/refusal";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import { type ReactNode, startTransition, useState } from "react";
import { placeTaskAction, updateTaskAction } from "../../app/_actions/planning.ts";
import { type Result, unwrap } from "../browser/result.ts";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { SessionQuestion } from "./session-question.tsx";
import type { TaskChange } from "./task-change.ts";
import { PRIORITY_NAMES, STATUS_NAMES } from "./task-marks.tsx";

interface TaskChanges {
  change(change: TaskChange): void;
  /** To be rendered once. */
  feedback: ReactNode;
}

function send(workspaceId: string, change: TaskChange): Promise<Result<unknown>> {
  if ("priority" in change) return updateTaskAction(workspaceId, change);
  if ("doneBy" in change) return updateTaskAction(workspaceId, { task: change.task, done_by: change.doneBy });
  return placeTaskAction(workspaceId, change);
}

function describe(change: TaskChange): string {
  if ("priority" in change) return `${change.task}: ${PRIORITY_NAMES[change.priority]}.`;
  if ("doneBy" in change)
    return `${change.task}: ${change.doneBy ? DOER_NAMES[change.doneBy] : "the project's agent"}.`;
  const { task, status, beside } = change;
  return `Moved ${task}${status ? ` to ${STATUS_NAMES[status]}` : ""}${beside ? ` ${beside.side} ${beside.task}` : ""}.`;
}

/** `showAtOnce` is a `useOptimistic` setter, so React takes back what the server did not accept. */
export function useTaskChanges(workspaceId: string, showAtOnce: (change: TaskChange) => void): TaskChanges {
  const [announcement, announce] = useState("");
  const [error, setError] = useState<string | null>(null);
  const [question, ask] = useState<{ text: string; change: TaskChange } | null>(null);

  function change(wanted: TaskChange): void {
    setError(null);
    ask(null);
    announce(describe(wanted));
    startTransition(async () => {
      showAtOnce(wanted);
      try {
        await unwrap(send(workspaceId, wanted));
      } catch (problem) {
        announce("");
        if (!isRefusal(problem)) setError(`The server did not answer, so ${wanted.task} may be unchanged. Try again.`);
        else if (problem.code === "needs_confirmation") ask({ text: problem.message, change: wanted });
        else setError(`${wanted.task} was not changed. ${problem.message}`);
      }
    });
  }

  const feedback = (
    <>
      <p aria-live="polite" className="sr-only">
        {announcement}
      </p>
      {error && (
        <div className="fixed inset-x-4 bottom-20 z-30 mx-auto max-w-md rounded-lg bg-surface shadow-lg md:bottom-6">
          <Notice tone="bad">
            <p>{error}</p>
            <Button onClick={() => setError(null)}>Dismiss</Button>
          </Notice>
        </div>
      )}
      {question && (
        <SessionQuestion
          text={question.text}
          onAgree={() => change({ ...question.change, endsSession: true })}
          onClose={() => ask(null)}
        />
      )}
    </>
  );
  return { change, feedback };
}
