/** A merge whose result no check has seen. Its computer checks that result first, and lands it if it passes. */
import { z } from "zod";
import { text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { checkRun } from "./results.ts";

const words = text(LIMITS.summary);

export const checkedMerge = z.object({
  /** That of its order. */
  id: z.uuid(),
  target: text(LIMITS.path),
  /** It is `waiting` while earlier merges into the same base have yet to end. */
  state: z.enum(["waiting", "checking", "landed", "stopped", "withdrawn"]),
  /** The latest run on the merged result. */
  checks: checkRun.nullable(),
  /** Why it did not land. If its checks say so, this is at most a likely cause. */
  reason: words.optional(),
  landed: z.object({ commit: text(LIMITS.name), remark: words, pushProblem: words.optional() }).optional(),
});
export type CheckedMerge = z.output<typeof checkedMerge>;
