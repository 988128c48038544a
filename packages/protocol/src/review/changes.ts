/** What the cloud may store about a session's changes: names, counts and git's ids, never code. */
import { z } from "zod";
import { list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { WORK_STATES, WORKTREE_STATES } from "./vocabulary.ts";

/** SHA-1 or SHA-256. */
export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** Names exactly what a diff showed: the step from `base` to `tree`, which is `head` and all that was uncommitted. */
export const shownWork = z.object({ base: objectId, head: objectId, tree: objectId });
export type ShownWork = z.output<typeof shownWork>;

/** The sender of a reply has read the diff. `tree` is the work that their page showed, unless they read it on another. */
export const reviewed = z.object({ tree: objectId.optional() });
export type Reviewed = z.output<typeof reviewed>;

/** Its address has no credentials in it. */
export const remote = z.object({ name: text(LIMITS.title), address: text(LIMITS.url) });
export type Remote = z.output<typeof remote>;

const amount = z.int().min(0);

const fileCount = z.object({
  path: text(LIMITS.path),
  status: z.enum(["added", "deleted", "modified", "renamed"]),
  /** Null for a file whose lines git does not count. */
  lines: z.object({ added: amount, removed: amount }).nullable(),
});
export type FileCount = z.output<typeof fileCount>;

/** The totals also cover the files that are not listed. */
export const changeSummary = z.object({
  totals: z.object({ files: amount, added: amount, removed: amount }),
  files: list(fileCount, LIMITS.reportFiles),
});
export type ChangeSummary = z.output<typeof changeSummary>;

export const standing = z.object({ workState: z.enum(WORK_STATES).nullable(), worktreeState: z.enum(WORKTREE_STATES) });
export type Standing = z.output<typeof standing>;

/** A task that a session's work was built on. Its agent is `changing` it again, or has `changed` it since. */
export const outdatedPrerequisite = z.object({ task: text(LIMITS.name), state: z.enum(["changing", "changed"]) });
export type OutdatedPrerequisite = z.output<typeof outdatedPrerequisite>;

export const DELIVERIES = ["merged", "pushed", "pull_request"] as const;
export type Delivery = (typeof DELIVERIES)[number];
