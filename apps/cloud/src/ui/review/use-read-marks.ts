/** The files that the person has marked as read, on any of their devices. A mark lasts until its file changes. */
import type { ChangedFile } from "@handback/protocol/review/channel";
import { createContext, use, useCallback, useMemo } from "react";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { putUnsaved, useUnsaved } from "./unsaved-notes.ts";

/** The notes on the diff that is drawn inside it. */
export const ShownNotes = createContext<ReviewNotes | null>(null);

export interface ReadMarks {
  isRead(file: ChangedFile): boolean;
  setRead(file: ChangedFile, isRead: boolean): void;
}

function versionOf({ after }: ChangedFile): string {
  return after ? `${after.kind} ${after.id}` : "deleted";
}

export function useReadMarks(): ReadMarks {
  const notes = use(ShownNotes);
  const { key, unsaved } = useUnsaved(notes);
  const setRead = useCallback(
    (file: ChangedFile, isRead: boolean) =>
      putUnsaved(key, { change: { type: "mark", path: file.path, version: isRead ? versionOf(file) : null } }),
    [key],
  );
  return useMemo(() => {
    const marks = [...(notes?.marks ?? []), ...unsaved.flatMap(({ change }) => (change.type === "mark" ? change : []))];
    const versions = new Map(marks.map(({ path, version }) => [path, version]));
    return { isRead: (file) => versions.get(file.path) === versionOf(file), setRead };
  }, [notes, unsaved, setRead]);
}
