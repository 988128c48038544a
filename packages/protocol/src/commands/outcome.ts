/** What a computer made of a command. */
import { z } from "zod";
import { text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { NEEDS, PROOFS } from "../trust/decide.ts";

const words = text(LIMITS.summary);
/** How many there are, and the first few by name. */
const some = z.object({ count: z.int(), names: z.array(words) });
/** `remark` is empty, or says why the session's own branch could not follow. */
const delivery = { commit: text(LIMITS.name), remark: words };

/** What an action can result in. Each refuses the others' fields, so that a result fits only its own. */
const RESULTS = {
  none: z.void(),
  launch: z.strictObject({ sessionId: z.uuid(), promptProblem: words.nullable() }),
  queue: z.strictObject({ queueId: z.uuid(), isPaused: z.boolean() }),
  /** Names the session, if what was allowed is a launch. */
  allowance: z.strictObject({ sessionId: z.uuid().optional() }),
  /** With a `pushProblem`, the merge stands but the base was not pushed. With an id, it has yet to be checked. */
  merge: z.union([
    z.strictObject({ ...delivery, pushProblem: words.optional() }),
    z.strictObject({ checkedMergeId: z.uuid() }),
  ]),
  update: z.strictObject(delivery),
  push: z.strictObject({ ...delivery, pullRequest: z.union([z.object({ url: words }), z.object({ problem: words })]) }),
  /**
   * `unmerged` has the subjects of commits that the task's base, or else the project's HEAD, lacks. Of what git ignores,
   * a deletion would keep `ignored` and lose `dropped`.
   */
  inspection: z.strictObject({
    staged: some,
    unstaged: some,
    untracked: some,
    ignored: some,
    dropped: some,
    unmerged: some,
  }),
  /**
   * `id` names it among the deleted worktrees, and is null if nothing had to be kept. `saved` is null if no work was
   * uncommitted or unmerged. `restore` is a line for a POSIX shell that brings that work back with git alone.
   */
  deletion: z.strictObject({
    id: words.nullable(),
    deletedBranch: words.nullable(),
    saved: z.object({ ref: words, restore: words }).nullable(),
  }),
};
export type Results = { [Name in keyof typeof RESULTS]: z.output<(typeof RESULTS)[Name]> };

export const commandOutcome = z.object({
  /** `refused` is the computer's decision; `failed` is an allowed command that did not work. The others end a request. */
  state: z.enum(["done", "refused", "failed", "denied", "expired"]),
  needs: z.enum(NEEDS).optional(),
  /** Why it is not done and what to do about that, for the sender to read. */
  reason: words.optional(),
  /** Who the computer took the sender for. */
  proof: z.enum(PROOFS).optional(),
  /** For one that is done: the result that the table of actions gives it. */
  result: z.union(Object.values(RESULTS)).optional(),
  /** The session that the result names, by which the cloud looks the command up. */
  sessionId: z.uuid().optional(),
});
export type CommandOutcome = z.output<typeof commandOutcome>;
