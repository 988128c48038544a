/** Asks the computer where the lines of a session's comments are in the diff that is shown, for all who use the comments. */
import type { Overview } from "@handback/protocol/review/channel";
import { type FollowedPlace, PLACES_AT_ONCE } from "@handback/protocol/review/places";
import { useEffect, useMemo, useRef } from "react";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { type LinePlace, OUTSIDE_DIFF, placeOfComment } from "./comments.ts";
import type { DiffReader } from "./diff-reader.ts";
import { rangeKey, unsentComments } from "./place-comments.ts";
import { useUnsaved } from "./unsaved-notes.ts";
import { diffOnPage } from "./use-comments.ts";

export function useFollowedComments(
  notes: ReviewNotes | null,
  overview: Overview,
  reader: DiffReader | undefined,
): void {
  const { unsaved } = useUnsaved(notes);
  const sessionId = notes?.sessionId;
  const { base, tree } = overview.shown;
  const known = useRef({ work: "", followed: new Map<string, FollowedPlace | null>() });
  // As text, so that a keystroke in a comment asks nothing again.
  const wanted = useMemo(() => {
    const comments = notes ? [...notes.comments, ...unsentComments(notes, unsaved)] : [];
    const places = comments.map(({ place }) => placeOfComment(place)).filter(({ version }) => version !== OUTSIDE_DIFF);
    return JSON.stringify([...new Map(places.map((place) => [rangeKey(place), place])).values()]);
  }, [notes, unsaved]);

  useEffect(() => () => diffOnPage.set(null), []);

  useEffect(() => {
    if (!sessionId) return undefined;
    if (known.current.work !== `${base} ${tree}`) known.current = { work: `${base} ${tree}`, followed: new Map() };
    const { followed } = known.current;
    const stop = new AbortController();
    const publish = (): void => diffOnPage.set({ sessionId, tree, followed: new Map(followed) });
    async function follow(): Promise<void> {
      const missing = (JSON.parse(wanted) as LinePlace[]).filter((place) => !followed.has(rangeKey(place)));
      while (reader && missing.length > 0) {
        const places = missing.splice(0, PLACES_AT_ONCE);
        const answer = await reader.ask({ type: "places", places });
        if (stop.signal.aborted || "problem" in answer) return;
        for (const [index, place] of places.entries()) followed.set(rangeKey(place), answer.value[index] ?? null);
        publish();
      }
    }
    publish();
    void follow();
    return () => stop.abort();
  }, [sessionId, base, tree, wanted, reader]);
}
