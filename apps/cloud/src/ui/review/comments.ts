/** Comments on lines of a diff, and the words in which they reach the agent. They hold no code. */

export interface LinePlace {
  path: string;
  /** `old` for a line that was removed. */
  side: "old" | "new";
  line: number;
  /** Git's id for the file's content on that side, by which a comment is known to be outdated. */
  version: string;
}

export interface LineComment extends LinePlace {
  text: string;
  /** Its file has changed since it was written, or may have. */
  isOutdated?: boolean;
  /** Another tab has its box open, so this one neither sends nor changes it. */
  isOpenElsewhere?: boolean;
}

/** As a session's comments are kept, from one of its reports to the next. */
export interface KeptComment extends LineComment {
  /** The report under which the diff last had its version of the file. */
  currentIn?: string | undefined;
  /** The report that it was sent in answer to. That launch can still fail, so it stays until the next. */
  sentFor?: string | undefined;
  /** The page that has its box open. */
  openIn?: string | undefined;
}

/** The `version` of a reviewer's finding on a line that the diff does not show. */
export const OUTSIDE_DIFF = "outside";

export const OUTDATED = "Written on an earlier version of the file, so the line may have moved.";

/** Those that no agent has had yet. */
export function commentsFor(reportId: string, kept: readonly KeptComment[]): KeptComment[] {
  return kept
    .filter(({ sentFor = reportId }) => sentFor === reportId)
    .map((comment) => ({ ...comment, isOutdated: comment.currentIn !== reportId }));
}

export function placeKey({ path, side, line, version }: LinePlace): string {
  return `${version} ${side} ${line} ${path}`;
}

export function describeLine({ side, line }: Pick<LinePlace, "side" | "line">): string {
  return `${side === "old" ? "removed line" : "line"} ${line}`;
}

export function describePlace(place: LinePlace): string {
  return `${place.path}, ${describeLine(place)}`;
}

export function formatComment(comment: LineComment): string {
  return `${describePlace(comment)}:\n${comment.text.trim()}${comment.isOutdated ? `\n(${OUTDATED})` : ""}`;
}

/** Those that say something and that no other tab is still writing, by file and line. */
export function writtenComments(comments: readonly LineComment[]): LineComment[] {
  return comments
    .filter(({ text, isOpenElsewhere }) => text.trim() !== "" && !isOpenElsewhere)
    .sort((one, other) => one.path.localeCompare(other.path) || one.line - other.line);
}
