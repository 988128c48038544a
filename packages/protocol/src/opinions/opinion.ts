/** What the cloud may store of a second opinion: the reviewer's words and git's ids, never the diff. */
import { z } from "zod";
import { filled, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { VERDICTS } from "../reports/vocabulary.ts";
import { objectId } from "../review/changes.ts";

export const judgedItem = z.object({
  number: z.int().min(1).max(LIMITS.list),
  /** The Done when item as the reviewer read it. */
  text: text(LIMITS.item),
  verdict: z.enum(VERDICTS),
  reason: filled(LIMITS.opinionText),
});
export type JudgedItem = z.output<typeof judgedItem>;

export const finding = z.object({
  path: filled(LIMITS.opinionText),
  line: z.int32().min(1),
  text: filled(LIMITS.opinionText),
  /** Git's id for the file's content. Null unless the diff shows that line. */
  version: objectId.nullable(),
});
export type Finding = z.output<typeof finding>;

export const opinion = z.object({
  /** The files that were judged. */
  tree: objectId,
  /** The work is no longer that tree. */
  isStale: z.boolean(),
  summary: filled(LIMITS.opinionText),
  items: list(judgedItem, LIMITS.list),
  findings: list(finding, LIMITS.list),
});
export type Opinion = z.output<typeof opinion>;
