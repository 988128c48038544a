/** The comments that go to an agent with a task. It is free of zod. */
import { LIMITS } from "../limits.ts";
import { paragraphs } from "../wording.ts";

export interface Discussion {
  /** The latest, oldest first. */
  comments: { by: string; text: string }[];
  hasEarlier: boolean;
}

type Comment = Discussion["comments"][number];

const CUT = "\n(The rest of this comment is left out.)";

function bytesOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

function cutToFit({ by, text }: Comment): Comment {
  let room = LIMITS.briefCommentBytes - bytesOf([{ by, text: CUT }]);
  let kept = "";
  for (const character of text) {
    room -= bytesOf(character) - bytesOf("");
    if (room < 0 || kept.length + character.length + CUT.length > LIMITS.comment) break;
    kept += character;
  }
  return { by, text: kept + CUT };
}

/** As many whole comments as fit. Only the newest is ever cut, if it does not fit by itself. */
export function discussionOf(newestFirst: readonly Comment[]): Discussion | undefined {
  const [newest] = newestFirst;
  if (!newest) return undefined;
  const comments: Comment[] = [];
  for (const comment of newestFirst.slice(0, LIMITS.briefComments)) {
    if (bytesOf([comment, ...comments]) > LIMITS.briefCommentBytes) break;
    comments.unshift(comment);
  }
  if (comments.length === 0) comments.push(cutToFit(newest));
  return { comments, hasEarlier: comments.length < newestFirst.length };
}

/** Each line is quoted, so that no comment can pass for another person's or for the task's own text. */
export function formatDiscussion({ comments, hasEarlier }: Discussion): string {
  return paragraphs(
    `Comments, oldest first${hasEarlier ? " (earlier ones are left out)" : ""}:`,
    ...comments.map(({ by, text }) => `${by} wrote:\n> ${text.replaceAll("\n", "\n> ")}`),
  );
}
