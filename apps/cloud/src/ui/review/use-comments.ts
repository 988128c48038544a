/** A session's line comments, each at its line as that is now. A comment is its tab's own until its box closes. */
import { paragraphs } from "@handback/protocol/wording";
import { useLayoutEffect, useMemo, useRef } from "react";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { closedPages, thisPage } from "../browser/open-pages.ts";
import { createStore, useStore } from "../browser/store.ts";
import { changeList, readList } from "../browser/stored-list.ts";
import { type LineComment, type LinePlace, placeKey, placeOfComment } from "./comments.ts";
import { type FollowedPlaces, type PlacedComments, placeComments } from "./place-comments.ts";
import { isDue, putUnsaved, subjectOf, type Unsaved, useUnsaved } from "./unsaved-notes.ts";

export interface CommentEdits {
  write(comment: LineComment): void;
  /** Adds a finished comment, after whatever its line has already. */
  append(comment: LineComment): void;
  /** Its box has closed, so it is saved, and any tab or device may send or change it. */
  release(place: LinePlace): void;
  remove(place: LinePlace): void;
  resolve(id: string, isResolved: boolean): void;
  /** For after a reply has carried the comments that the server would not take. */
  forgetRefused(): void;
}

/** The work that comments would go back with. */
export interface Commented {
  sessionId: string;
  notes: ReviewNotes;
}

export interface Comments extends Omit<PlacedComments, "origins"> {
  edits: CommentEdits;
  /** The server has yet to take a finished comment. */
  isSaving: boolean;
}

/** The diff that this page has open. Request changes also opens where there is none. */
export const diffOnPage = createStore<{ sessionId: string; tree: string; followed: FollowedPlaces } | null>(null);

const NOT_FOLLOWED: FollowedPlaces = new Map();
const NO_COMMENTS: PlacedComments = { comments: [], earlier: [], origins: new Map() };

function editsOf(key: string, round: number, origins: () => PlacedComments["origins"]): CommentEdits {
  function put(shown: LinePlace, text: string, openIn?: string): void {
    const origin = origins().get(placeKey(shown));
    const subjects = [placeKey(shown), placeKey(origin?.place ?? shown)];
    const before = readList<Unsaved>(key).find(({ change }) => subjects.includes(subjectOf(change)));
    const last = before?.change.type === "comment" ? before.change : undefined;
    const seen = last ?? origin;
    const { from, was } = last && !before?.savedAt ? last : { from: seen?.place, was: seen?.text ?? "" };
    const change = { type: "comment", place: placeOfComment(shown), from, text, was, round } as const;
    putUnsaved(key, { change, openIn }, last && subjectOf(last));
  }
  return {
    write: (comment) => put(comment, comment.text, thisPage()),
    append: (comment) => put(comment, paragraphs(origins().get(placeKey(comment))?.text.trim(), comment.text)),
    release(place): void {
      const isHeld = ({ openIn, change }: Unsaved): boolean =>
        openIn === thisPage() && subjectOf(change) === placeKey(place);
      changeList<Unsaved>(key, (all) => all.map((entry) => (isHeld(entry) ? { change: entry.change } : entry)));
    },
    remove: (place) => put(place, ""),
    resolve: (id, isResolved) => putUnsaved(key, { change: { type: "resolve", id, isResolved } }),
    forgetRefused: () => changeList<Unsaved>(key, (all) => all.filter(({ refusal }) => !refusal)),
  };
}

/** Null if nobody would get a comment. */
export function useComments(work: Commented | null): Comments {
  const notes = work?.notes;
  const { key, unsaved } = useUnsaved(notes);
  const closed = useStore(closedPages);
  const diff = useStore(diffOnPage);
  const followed = diff && diff.sessionId === notes?.sessionId ? diff.followed : NOT_FOLLOWED;
  const { comments, earlier, origins } = useMemo(() => {
    const isOpenElsewhere = (page: string): boolean => page !== thisPage() && !closed.includes(page);
    return notes ? placeComments(notes, unsaved, followed, isOpenElsewhere) : NO_COMMENTS;
  }, [notes, unsaved, followed, closed]);
  // The edits stay the same from one render to the next, so that a keystroke draws only its own file again.
  const latest = useRef(origins);
  useLayoutEffect(() => {
    latest.current = origins;
  });
  const round = notes?.round ?? 0;
  const edits = useMemo(() => editsOf(key, round, () => latest.current), [key, round]);
  const isSaving = unsaved.some((entry) => entry.change.type === "comment" && isDue(entry));
  return { comments, earlier, edits, isSaving };
}
