/**
 * Changes to a review's notes on their way to the server. Each is kept in this browser until the page shows it as saved, so
 * neither a reload nor a dropped network loses it.
 */
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, type RefusalCode } from "@handback/protocol/refusal";
import { useEffect, useMemo } from "react";
import { changeNotesAction } from "../../app/_actions/review.ts";
import type { NoteChange } from "../../core/review/change-notes.ts";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { useUserId } from "../browser/account.tsx";
import { draftKey } from "../browser/draft-storage.ts";
import { closedPages, watchPage } from "../browser/open-pages.ts";
import { unwrap } from "../browser/result.ts";
import { useStore } from "../browser/store.ts";
import { changeList, readList, useList } from "../browser/stored-list.ts";
import { placeKey } from "./comments.ts";

const RETRY_MILLISECONDS = 3000;
const PASSING: RefusalCode[] = ["throttled", "unavailable"];

export interface Unsaved {
  change: NoteChange;
  /** The page that has its box open. It is saved once that box or page has closed. */
  openIn?: string | undefined;
  /** By the server's clock. */
  savedAt?: number | undefined;
  /** Why the server would not take it. */
  refusal?: string | undefined;
  /** A try got no answer. */
  isDelayed?: boolean | undefined;
}

/** A change takes the place of an earlier one with the same subject. */
export function subjectOf(change: NoteChange): string {
  if (change.type === "comment") return placeKey(change.place);
  return change.type === "mark" ? `mark ${change.path}` : `resolve ${change.id}`;
}

export function putUnsaved(key: string, entry: Unsaved, replaced: string = subjectOf(entry.change)): void {
  const gone = [replaced, subjectOf(entry.change)];
  changeList<Unsaved>(key, (all) => [...all.filter(({ change }) => !gone.includes(subjectOf(change))), entry]);
}

export function isDue({ openIn, savedAt, refusal }: Unsaved): boolean {
  return !savedAt && !refusal && (!openIn || closedPages.get().includes(openIn));
}

/** A comment goes alone, so that its refusal holds up nothing else. */
function nextBatch(key: string): NoteChange[] {
  const due = readList<Unsaved>(key)
    .filter(isDue)
    .map(({ change }) => change);
  const comment = due.find(({ type }) => type === "comment");
  return comment ? [comment] : due.slice(0, LIMITS.list);
}

function noteOutcome(key: string, batch: NoteChange[], outcome: Omit<Unsaved, "change">): void {
  changeList<Unsaved>(key, (all) =>
    all.map((entry) => {
      const { change } = entry;
      const sent = batch.find((one) => subjectOf(one) === subjectOf(change));
      if (JSON.stringify(sent) === JSON.stringify(change)) return { ...entry, ...outcome };
      // It was edited meanwhile, and now follows what was saved.
      if (!outcome.savedAt || sent?.type !== "comment" || change.type !== "comment") return entry;
      return { ...entry, change: { ...change, was: sent.text } };
    }),
  );
}

/** One tab saves at a time, and the others wait their turn. */
function saveDue(key: string, workspaceId: string, sessionId: string): Promise<unknown> {
  return navigator.locks.request(key, async () => {
    for (let changes = nextBatch(key); changes.length > 0; changes = nextBatch(key)) {
      try {
        noteOutcome(key, changes, { savedAt: await unwrap(changeNotesAction(workspaceId, { sessionId, changes })) });
      } catch (problem) {
        if (!isRefusal(problem) || PASSING.includes(problem.code))
          return noteOutcome(key, changes, { isDelayed: true });
        noteOutcome(key, changes, { refusal: problem.forPeople });
      }
    }
  });
}

/** Gives the changes that `notes` lack, and the key under which they are kept. It saves them while it is mounted. */
export function useUnsaved(notes: ReviewNotes | null | undefined): { key: string; unsaved: Unsaved[] } {
  const { workspaceId, sessionId, readAt = 0 } = notes ?? {};
  const key = draftKey(useUserId(), `review:${sessionId}`);
  const stored = useList<Unsaved>(key);
  useStore(closedPages);
  const unsaved = useMemo(() => stored.filter(({ savedAt = Infinity }) => savedAt > readAt), [stored, readAt]);
  const hasDue = unsaved.some(isDue);

  useEffect(() => {
    for (const { openIn } of unsaved) if (openIn) watchPage(openIn);
    if (unsaved.length < stored.length)
      changeList<Unsaved>(key, (all) => all.filter(({ savedAt = Infinity }) => savedAt > readAt));
  }, [key, stored, unsaved, readAt]);

  useEffect(() => {
    if (!hasDue || !workspaceId || !sessionId) return undefined;
    const save = (): void => void saveDue(key, workspaceId, sessionId);
    save();
    const timer = setInterval(save, RETRY_MILLISECONDS);
    return () => clearInterval(timer);
  }, [hasDue, key, workspaceId, sessionId]);

  return { key, unsaved };
}
