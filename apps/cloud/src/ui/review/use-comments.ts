/** A session's line comments. Every keystroke is kept in this browser. A comment is its tab's own until its box closes. */
import { paragraphs } from "@handback/protocol/wording";
import { useEffect, useMemo } from "react";
import { useUserId } from "../browser/account.tsx";
import { draftKey } from "../browser/draft-storage.ts";
import { closedPages, thisPage, watchPage } from "../browser/open-pages.ts";
import { useStore } from "../browser/store.ts";
import { changeList, useList } from "../browser/stored-list.ts";
import { commentsFor, type KeptComment, type LineComment, type LinePlace, OUTSIDE_DIFF, placeKey } from "./comments.ts";

export interface CommentEdits {
  write(comment: LineComment): void;
  /** Adds a finished comment, after whatever its line has already. */
  append(comment: LineComment): void;
  /** Its box has closed, so any tab may send or change it. */
  release(place: LinePlace): void;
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
  /** The diff cannot tell whether a line outside it has moved, so such a comment lasts for its own report. */
  function currentIn(comment: KeptComment, isCurrent: (place: LinePlace) => boolean): string | undefined {
    if (comment.version === OUTSIDE_DIFF) return comment.currentIn;
    return isCurrent(comment) ? reportId : undefined;
  }
  return {
    write: (comment) =>
      change((kept) => [
        ...without(kept, comment),
        { ...comment, currentIn: reportId, sentFor: undefined, openIn: thisPage() },
      ]),
    append: (comment) =>
      change((kept) => {
        const earlier = kept.find((one) => placeKey(one) === placeKey(comment));
        const text = paragraphs(earlier?.text.trim(), comment.text);
        return [...without(kept, comment), { ...earlier, ...comment, text, currentIn: reportId, sentFor: undefined }];
      }),
    release(place): void {
      const isHeld = (one: KeptComment): boolean => one.openIn === thisPage() && placeKey(one) === placeKey(place);
      changeList<KeptComment>(key, (kept) => kept.map((one) => (isHeld(one) ? { ...one, openIn: undefined } : one)));
    },
    remove: (place) => change((kept) => without(kept, place)),
    check: (isCurrent) =>
      change((kept) => kept.map((comment) => ({ ...comment, currentIn: currentIn(comment, isCurrent) }))),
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
  const closed = useStore(closedPages);
  useEffect(() => {
    for (const { openIn } of stored) if (openIn) watchPage(openIn);
  }, [stored]);
  const comments = useMemo(
    () =>
      commentsFor(reportId, stored).map(({ openIn, ...comment }) => {
        return { ...comment, isOpenElsewhere: !!openIn && openIn !== thisPage() && !closed.includes(openIn) };
      }),
    [reportId, stored, closed],
  );
  return { comments, edits: useMemo(() => editsOf(key, reportId), [key, reportId]) };
}
