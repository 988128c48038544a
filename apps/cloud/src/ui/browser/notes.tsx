"use client";
/** What a computer answered that the user must not miss. It stays in this browser, through reloads, until dismissed. */
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { bringIntoView, Explanation, Notice } from "../kit/notice.tsx";
import { useUserId } from "./account.tsx";
import { draftKey } from "./draft-storage.ts";
import { changeList, useList } from "./stored-list.ts";

interface Note {
  /** The command's. */
  id: string;
  tone: "neutral" | "good" | "warn";
  text: string;
  /** A prompt that the user wrote and no agent got. */
  unsent?: string | undefined;
}

const keyOf = (userId: string, topic: string): string => draftKey(userId, `notes:${topic}`);

/** `topic` is the id of the project or session whose page shows it. */
export function leaveNote(userId: string, topic: string, note: Note): void {
  changeList<Note>(keyOf(userId, topic), (notes) => [note, ...notes]);
}

export function clearNotes(userId: string, topic: string): void {
  changeList<Note>(keyOf(userId, topic), () => []);
}

export function Notes({ topic }: { topic: string }): ReactNode {
  const key = keyOf(useUserId(), topic);
  const notes = useList<Note>(key);
  const dismiss = (id: string): void => changeList<Note>(key, (kept) => kept.filter((note) => note.id !== id));

  return notes.map(({ id, tone, text, unsent }) => (
    <div key={id} ref={bringIntoView} className="scroll-my-32">
      <Notice tone={tone}>
        <Explanation text={text} />
        {unsent && <CopyLine text={unsent} label="prompt" />}
        <Button onClick={() => dismiss(id)}>Dismiss</Button>
      </Notice>
    </div>
  ));
}
