/** Comments on lines of a diff, and the words in which they reach the agent. They hold no code. */
import type { Fate, LinePlace } from "@handback/protocol/review/places";

export type { LinePlace };

interface Placed extends LinePlace {
  text: string;
  /** What has become of its code since it was written. Left out, that is as it was. */
  fate?: Fate | "unknown";
}

/** One that an agent has been given. It stands until it is resolved. */
export interface EarlierComment extends Placed {
  id: string;
  isResolved: boolean;
  /** From the computer, while the diff is open. */
  code: string[];
}

/** All that stands at one place. `text` is the comment that is not sent yet, and is blank if there is none. */
export interface LineComment extends Placed {
  /** Those that are not resolved. Left out if there are none. */
  earlier?: EarlierComment[];
  /** Another tab has its box open, so this one neither sends nor changes it. */
  isOpenElsewhere?: boolean;
}

/** The `version` of a reviewer's finding on a line that the diff does not show. */
export const OUTSIDE_DIFF = "outside";

export const FATES: Record<Fate | "unknown", { label: string; sentence: string }> = {
  unchanged: { label: "Not changed", sentence: "This code has not changed since." },
  file_changed: {
    label: "Changed elsewhere in the file",
    sentence: "Only other lines of the file have changed since.",
  },
  changed: { label: "Changed", sentence: "This code has changed since the comment was written." },
  gone: { label: "File deleted", sentence: "The file has been deleted since." },
  unknown: {
    label: "May have moved",
    sentence: "Written on an earlier version of the file, so the line may have moved.",
  },
};

export function isUntouched({ fate = "unchanged" }: Placed): boolean {
  return fate === "unchanged" || fate === "file_changed";
}

/** A line has one unsent comment, which a range that ends there shares. */
export function placeKey({ path, side, line, version }: LinePlace): string {
  return `${version} ${side} ${line} ${path}`;
}

export function placeOfComment({ path, side, line, startLine, version }: LinePlace): LinePlace {
  return { path, side, line, version, ...(startLine && startLine < line && { startLine }) };
}

export function describeLine({ side, line, startLine = line }: Pick<LinePlace, "side" | "line" | "startLine">): string {
  return `${side === "old" ? "removed " : ""}${startLine < line ? `lines ${startLine} to ${line}` : `line ${line}`}`;
}

export function describePlace(place: LinePlace): string {
  return `${place.path}, ${describeLine(place)}`;
}

/** What the agent is told besides its text, if anything. */
export function remarkOn(comment: LineComment | EarlierComment): string | undefined {
  const { sentence } = FATES[comment.fate ?? "unchanged"];
  if ("isResolved" in comment) return `Sent before, and not resolved. ${sentence}`;
  return isUntouched(comment) ? undefined : sentence;
}

/** The server looks for a comment in a reply in this form, in core/review/sent-comments.ts. */
export function formatComment(comment: LineComment | EarlierComment): string {
  const remark = remarkOn(comment);
  return `${describePlace(comment)}:\n${comment.text.trim()}${remark ? `\n(${remark})` : ""}`;
}

export function byPlace(one: LinePlace, other: LinePlace): number {
  return one.path.localeCompare(other.path) || one.line - other.line;
}

/** The unsent ones that say something and that no other tab is still writing, by file and line. */
export function writtenComments(comments: readonly LineComment[]): LineComment[] {
  return comments.filter(({ text, isOpenElsewhere }) => text.trim() !== "" && !isOpenElsewhere).sort(byPlace);
}
