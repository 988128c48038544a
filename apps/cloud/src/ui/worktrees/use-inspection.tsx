/** Asks a computer what deleting a worktree would save, keep and lose, as soon as it can be asked. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { describeInspection } from "@handback/protocol/worktrees/wording";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { type Dispatcher, useDispatch } from "../browser/use-dispatch.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { Verbatim } from "../tasks/exact-text.tsx";

interface Subject {
  project: ProjectIdentity;
  computer: ComputerView;
  /** Null if there is none to ask about. */
  worktree: string | null;
}

interface ShownInspection {
  /** The person has been told. Until then, nothing may be deleted. */
  isKnown: boolean;
  hasFailed: boolean;
  findings: ReactNode;
}

/** `deleter` is what would send the deletion. Nothing is asked while that could not be sent. */
export function useInspection({ project, computer, worktree }: Subject, deleter: Dispatcher): ShownInspection {
  const { dispatch, busy, error } = useDispatch(computer, "view");
  const [text, setText] = useState<string | null>(null);

  function inspect(): void {
    if (!worktree) return;
    dispatch({ type: "inspect_worktree", project, worktree }, ({ result }) => setText(describeInspection(result)));
  }

  const mayInspect = computer.online && deleter.access?.obstacle === null;
  const inspectAtOnce = useEffectEvent(inspect);
  useEffect(() => {
    if (mayInspect) inspectAtOnce();
  }, [mayInspect]);

  const findings = (
    <>
      {text !== null && <Verbatim text={text} />}
      <ErrorNotice error={error} />
      {text === null && busy && (
        <p role="status" className="flex items-center gap-2 text-muted">
          <Spinner />
          Looking for uncommitted and unmerged work…
        </p>
      )}
      {text === null && !busy && mayInspect && <Button onClick={inspect}>Look for unsaved work</Button>}
    </>
  );
  return { isKnown: text !== null, hasFailed: error !== null, findings };
}
