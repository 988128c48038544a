/** Where in a diff a comment stands, and what has become of the code there. */
import { z } from "zod";
import { text } from "../input.ts";
import { LIMITS } from "../limits.ts";

/** In one question to the computer, which has to fit in a payload. */
export const PLACES_AT_ONCE = 8;

const lineNumber = z.int32().min(1);

export const linePlace = z
  .object({
    path: text(LIMITS.path),
    /** `old` for a line that was removed. */
    side: z.enum(["old", "new"]),
    /** The last line of a range. */
    line: lineNumber,
    /** Left out for a single line. */
    startLine: lineNumber.optional(),
    /** Git's id for the file's content on that side. */
    version: text(LIMITS.name),
  })
  .refine(({ line, startLine = line }) => startLine <= line, "must not end before it starts");
export type LinePlace = z.output<typeof linePlace>;

/** With `file_changed`, only other lines of the file have. With `gone`, the file has been deleted. */
export type Fate = "unchanged" | "file_changed" | "changed" | "gone";

export interface FollowedPlace {
  /** In the work as it is now. */
  place: LinePlace;
  fate: Fate;
  /** The last few lines at that place. */
  code: string[];
}
