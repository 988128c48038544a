/** Puts together the comments that the server has, those that it lacks yet, and where the computer says their lines are now. */
import type { FollowedPlace } from "@handback/protocol/review/places";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { byPlace, type EarlierComment, type LineComment, type LinePlace, placeKey } from "./comments.ts";
import type { Unsaved } from "./unsaved-notes.ts";

/** By `rangeKey`. Null for a place that the computer cannot follow. */
export type FollowedPlaces = ReadonlyMap<string, FollowedPlace | null>;

export interface Written {
  place: LinePlace;
  text: string;
  round: number;
  openIn?: string | undefined;
}

export interface PlacedComments {
  /** One for each place. */
  comments: LineComment[];
  /** By file and line, with those that are resolved. */
  earlier: EarlierComment[];
  /** Each unsent comment as it was written, by the key of the place where it is shown. */
  origins: Map<string, Written>;
}

export function rangeKey(place: LinePlace): string {
  return `${place.startLine ?? place.line} ${placeKey(place)}`;
}

export function unsentComments({ comments }: ReviewNotes, unsaved: readonly Unsaved[]): Written[] {
  const unsent = new Map<string, Written>(
    comments.filter(({ isSent }) => !isSent).map((comment) => [placeKey(comment.place), comment]),
  );
  for (const { change, openIn } of unsaved) {
    if (change.type !== "comment") continue;
    unsent.delete(placeKey(change.from ?? change.place));
    if (change.text === "" && !openIn) unsent.delete(placeKey(change.place));
    else unsent.set(placeKey(change.place), { ...change, openIn });
  }
  return [...unsent.values()];
}

export function placeComments(
  notes: ReviewNotes,
  unsaved: readonly Unsaved[],
  followed: FollowedPlaces,
  isOpenElsewhere: (page: string) => boolean,
): PlacedComments {
  function follow({ place, round }: Written): LinePlace & Pick<EarlierComment, "fate" | "code"> {
    const now = followed.get(rangeKey(place));
    if (now) return { ...now.place, fate: now.fate, code: now.code };
    return { ...place, fate: now === null || round !== notes.round ? "unknown" : "unchanged", code: [] };
  }

  const unsent = unsentComments(notes, unsaved);
  const taken = new Set(unsent.map(({ place }) => placeKey(place)));
  const origins = new Map<string, Written>();
  const comments = new Map<string, LineComment>();
  for (const written of unsent) {
    const { place, text, openIn } = written;
    const now = follow(written);
    // Two lines can become one, which has room for one unsent comment.
    const hasRoom = placeKey(now) === placeKey(place) || !taken.has(placeKey(now));
    const shown = hasRoom ? now : { ...place, fate: "unknown" as const };
    taken.add(placeKey(shown));
    origins.set(placeKey(shown), written);
    comments.set(placeKey(shown), { ...shown, text, isOpenElsewhere: !!openIn && isOpenElsewhere(openIn) });
  }

  const resolved = new Map(
    unsaved.flatMap(({ change }) => (change.type === "resolve" ? [[change.id, change.isResolved] as const] : [])),
  );
  const earlier = notes.comments
    .filter(({ isSent }) => isSent)
    .map((sent) => ({
      ...follow(sent),
      id: sent.id,
      text: sent.text,
      isResolved: resolved.get(sent.id) ?? sent.isResolved,
    }))
    .sort(byPlace);
  for (const comment of earlier.filter(({ isResolved }) => !isResolved)) {
    const { path, side, line, version } = comment;
    const there = comments.get(placeKey(comment)) ?? { path, side, line, version, text: "" };
    comments.set(placeKey(comment), { ...there, earlier: [...(there.earlier ?? []), comment] });
  }
  return { comments: [...comments.values()], earlier, origins };
}
