"use client";
/** Says when comments or read marks have not reached the server. */
import type { ReactNode } from "react";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { changeList } from "../browser/stored-list.ts";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { isDue, type Unsaved, useUnsaved } from "./unsaved-notes.ts";

export function UnsavedNotice({ notes }: { notes: ReviewNotes | null }): ReactNode {
  const { key, unsaved } = useUnsaved(notes);
  const refusal = unsaved.find((entry) => entry.refusal)?.refusal;
  if (!refusal && !unsaved.some((entry) => entry.isDelayed && isDue(entry))) return null;
  const tryAgain = (): void =>
    changeList<Unsaved>(key, (all) => all.map((entry) => ({ ...entry, refusal: undefined })));
  return (
    <Notice tone="warn" title="Some of your review is only in this browser">
      <p>{refusal ?? "It will be saved when the server answers again."}</p>
      {refusal && <Button onClick={tryAgain}>Try again</Button>}
    </Notice>
  );
}
