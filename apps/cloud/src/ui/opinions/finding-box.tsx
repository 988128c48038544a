"use client";
/** A finding that the person has neither kept nor dropped, and this browser's memory of those that they have. */
import { type ReactNode, useMemo } from "react";
import { useUserId } from "../browser/account.tsx";
import { draftKey } from "../browser/draft-storage.ts";
import { changeList, useList } from "../browser/stored-list.ts";
import { Button } from "../kit/button.tsx";
import { describePlace } from "../review/comments.ts";
import type { CommentEdits } from "../review/use-comments.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { OfferedFinding } from "./findings.ts";

export interface OpenFinding extends OfferedFinding {
  keep(): void;
  drop(): void;
}

/** `sessionId` is undefined if nobody would get a comment. */
export function useOpenFindings(
  offered: readonly OfferedFinding[],
  sessionId: string | undefined,
  edits: CommentEdits,
): OpenFinding[] {
  const key = draftKey(useUserId(), `findings:${sessionId}`);
  const decided = useList<string>(key);
  return useMemo(() => {
    const open = sessionId ? offered.filter(({ id }) => !decided.includes(id)) : [];
    return open.map(({ id, by, ...comment }) => {
      const drop = (): void => changeList<string>(key, (ids) => [...ids, id]);
      function keep(): void {
        edits.append(comment);
        drop();
      }
      return { ...comment, id, by, keep, drop };
    });
  }, [offered, sessionId, edits, key, decided]);
}

export function FindingBox({ finding }: { finding: OpenFinding }): ReactNode {
  const title = `${finding.by}'s finding on ${revealHidden(describePlace(finding))}`;
  return (
    <article aria-label={title} className="card max-w-2xl space-y-1.5 px-3 py-2 font-sans text-base md:text-sm">
      <p className="text-muted text-xs">{title}</p>
      <p className="whitespace-pre-wrap">{finding.text}</p>
      <div className="flex items-center gap-2">
        <p className="mr-auto text-muted text-xs">It goes to the agent only if you keep it.</p>
        <Button onClick={finding.drop}>Drop</Button>
        <Button onClick={finding.keep}>Keep</Button>
      </div>
    </article>
  );
}
