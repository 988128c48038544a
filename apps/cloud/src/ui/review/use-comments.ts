/** A session's line comments. They are drafts: every keystroke is kept in this browser, and its other tabs follow. */
import { useMemo } from "react";
import { useUserId } from "../browser/account.tsx";
import { changeList, useList } from "../browser/stored-list.ts";
import { draftKey } from "../browser/use-draft.ts";
import { commentsFor, type KeptComment, type LineComment, type LinePlace, placeKey } from "./comments.ts";

export interface CommentEdits {
  write(comment: LineComment): void;
  remove(place: LinePlace): void;
  /** Notes which are on the files as the diff now has them. */
  check(isCurrent: (place: LinePlace) => boolean): void;
  markSent(sent: readonly LinePlace[]): void;
}

/** The report that comments would answer. */
export interface Commented {
  sessionId: string;
  reportId: string;
}

function editsOf(key: string, reportId: string): CommentEdits {
  function change(edit: (comments: KeptComment[]) => KeptComment[]): void {
    changeList<KeptComment>(key, (kept) => edit(commentsFor(reportId, kept)));
  }
  const without = (comments: KeptComment[], place: LinePlace): KeptComment[] =>
    comments.filter((other) => placeKey(other) !== placeKey(place));
  return {
    write: (comment) =>
      change((kept) => [...without(kept, comment), { ...comment, currentIn: reportId, sentFor: undefined }]),
    remove: (place) => change((kept) => without(kept, place)),
    check: (isCurrent) =>
      change((kept) => kept.map((comment) => ({ ...comment, currentIn: isCurrent(comment) ? reportId : undefined }))),
    markSent(sent): void {
      const places = new Set(sent.map(placeKey));
      change((kept) => kept.map((one) => (places.has(placeKey(one)) ? { ...one, sentFor: reportId } : one)));
    },
  };
}

/** Null if nobody would get a comment. */
export function useComments(report: Commented | null): { comments: LineComment[]; edits: CommentEdits } {
  const key = draftKey(useUserId(), `comments:${report?.sessionId}`);
  const reportId = report?.reportId ?? "";
  const stored = useList<KeptComment>(key);
  const comments = useMemo(() => commentsFor(reportId, stored), [reportId, stored]);
  return { comments, edits: useMemo(() => editsOf(key, reportId), [key, reportId]) };
}
