"use client";
/** What a computer answered that the user must not miss. It stays in this browser, through reloads, until dismissed. */
import type { ReactNode } from "react";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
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

/** Notes a launch that waits for an offline computer. One that waits to be allowed has its card on every page. */
export function noteIfPending(userId: string, topic: string, { id, state }: CommandView, computer: ComputerView): void {
  if (state !== "pending") return;
  const text = `${computer.name} was offline. The session starts if it is back before the request expires.`;
  leaveNote(userId, topic, { id, tone: "neutral", text });
}
