"use client";
/** Asks before a task's new status ends a session at work, or leaves work that is neither merged nor pushed. */
import { isRefusal } from "@handback/protocol/refusal";
import { GitMerge } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { Consent } from "../../core/tasks/task-status.ts";
import { createStore, useStore } from "../browser/store.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";

/** The diff sets it while it has something to merge. */
export const mergeOnPage = createStore<{ begin(): void } | null>(null);

export interface Question {
  code: "needs_confirmation" | "unmerged" | "mergeable";
  text: string;
}

/** Null for an error that no answer would mend. */
export function questionIn(problem: unknown): Question | null {
  if (!isRefusal(problem)) return null;
  const { code, forPeople: text } = problem;
  return code === "needs_confirmation" || code === "unmerged" || code === "mergeable" ? { code, text } : null;
}

interface StatusQuestionProps {
  workspaceId: string;
  task: string;
  question: Question;
  onAgree(consent: Consent): void;
  onClose(): void;
}

/** Merging takes the diff, so any other page leads to the task's. */
function MergeOffer({ workspaceId, task, onClose }: StatusQuestionProps): ReactNode {
  const merge = useStore(mergeOnPage);
  const href = pathsIn(workspaceId).task(task);
  if (usePathname().toLowerCase() !== href.toLowerCase()) {
    return (
      <ButtonLink href={href} variant="primary">
        <GitMerge />
        Review and merge
      </ButtonLink>
    );
  }
  function begin(): void {
    onClose();
    merge?.begin();
  }
  return (
    merge && (
      <Button variant="primary" icon={<GitMerge />} onClick={begin}>
        Merge
      </Button>
    )
  );
}

export function StatusQuestion(props: StatusQuestionProps): ReactNode {
  const { task, question, onAgree, onClose } = props;
  const isAtWork = question.code === "needs_confirmation";
  const agree = (
    <Button
      variant={isAtWork ? "danger" : "plain"}
      onClick={() => onAgree(isAtWork ? { endsSession: true } : { leavesUnmerged: true })}
    >
      {isAtWork ? "Move it anyway" : "Mark done anyway"}
    </Button>
  );
  return (
    <Dialog
      open
      opensItself
      onClose={onClose}
      title={isAtWork ? "An agent is at work" : `Mark ${task} done without merging?`}
      closeLabel={isAtWork ? "Let it work" : undefined}
      action={agree}
    >
      <p className="text-muted">{question.text}</p>
      <div className="flex empty:hidden max-md:*:flex-1">
        {question.code === "mergeable" && <MergeOffer {...props} />}
      </div>
    </Dialog>
  );
}
