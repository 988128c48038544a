"use client";
/** Mark done, with Merge beside it. That takes a press once the diff on the page has something to merge. */
import { Check, GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../browser/store.ts";
import { Button } from "../kit/button.tsx";
import { mergeOnPage } from "../tasks/status-question.tsx";
import { MarkDoneButton } from "./mark-done-button.tsx";

interface DoneOrMergeProps {
  isNextStep: boolean;
  /** Merge keeps its place from the start, so that no button moves under a finger when the diff arrives. */
  hasWorktree: boolean;
  workspaceId: string;
  task: string;
}

export function DoneOrMerge({ isNextStep, hasWorktree, ...subject }: DoneOrMergeProps): ReactNode {
  const merge = useStore(mergeOnPage);
  const hasMerge = hasWorktree || merge !== null;
  return (
    <>
      <MarkDoneButton
        {...subject}
        icon={<Check className={hasMerge ? "max-md:hidden" : undefined} />}
        variant={isNextStep && !hasMerge ? "primary" : "plain"}
      />
      {hasMerge && (
        <Button
          variant={merge && isNextStep ? "primary" : "plain"}
          disabled={!merge}
          icon={<GitMerge className="max-md:hidden" />}
          onClick={merge?.begin}
        >
          Merge
        </Button>
      )}
    </>
  );
}
