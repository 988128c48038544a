"use client";
/** Mark done, which asks first if the task's work is neither merged nor pushed. */
import { type ReactNode, useState } from "react";
import { markTaskDoneAction } from "../../app/_actions/planning.ts";
import type { Consent } from "../../core/tasks/task-status.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button, type ButtonProps } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { type Question, questionIn, StatusQuestion } from "../tasks/status-question.tsx";

interface MarkDoneProps extends Pick<ButtonProps, "variant" | "icon"> {
  workspaceId: string;
  task: string;
}

export function MarkDoneButton({ workspaceId, task, ...looks }: MarkDoneProps): ReactNode {
  const [question, ask] = useState<Question | null>(null);
  const [hasFailed, setFailed] = useState(false);
  const { busy, error, run } = useAttempt();

  function markDone({ leavesUnmerged }: Consent = {}): void {
    ask(null);
    setFailed(false);
    run(async () => {
      try {
        await unwrap(markTaskDoneAction(workspaceId, { task, leavesUnmerged }));
      } catch (problem) {
        const asked = questionIn(problem);
        if (asked) return ask(asked);
        setFailed(true);
        throw problem;
      }
    });
  }

  const retry = (
    <Button variant="primary" onClick={() => markDone()}>
      Mark done
    </Button>
  );
  return (
    <>
      <Button {...looks} busy={busy} onClick={() => markDone()}>
        Mark done
      </Button>
      {question && <StatusQuestion {...{ workspaceId, task, question }} onAgree={markDone} onClose={() => ask(null)} />}
      <Dialog open={hasFailed} onClose={() => setFailed(false)} title="Mark done" action={retry}>
        <ErrorNotice error={error} />
      </Dialog>
    </>
  );
}
