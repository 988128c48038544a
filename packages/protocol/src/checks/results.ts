/** What the cloud may store about a project's checks: names, results, times and git's ids, never a line or its output. */
import { z } from "zod";
import { list } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { objectId } from "../review/changes.ts";

export const checkName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9:_-]{0,39}$/, "must be up to 40 letters, digits, colons, dashes or underscores");

const amount = z.int().min(0);

export const checkResult = z.object({
  name: checkName,
  result: z.enum(["waiting", "running", "passed", "failed"]),
  /** Why it failed, unless it ended by itself. */
  cause: z.enum(["timeout", "unstarted", "stopped"]).optional(),
  milliseconds: amount.optional(),
  /** It also fails without the task's work. */
  failsOnBase: z.boolean().optional(),
});
export type CheckResult = z.output<typeof checkResult>;

/** One run of all of a project's checks, on one tree. */
export const checkRun = z.object({
  id: z.uuid(),
  /** Null until the files have been read. */
  tree: objectId.nullable(),
  /** Milliseconds since 1970, by the cloud's clock. */
  startedAt: amount,
  checks: list(checkResult, LIMITS.checks),
  /** The work is no longer that tree, or the project's checks are no longer these. */
  isStale: z.boolean(),
  /** How many failures have gone back to the agent since its person last launched it. */
  rounds: amount,
  /** Its failure is on its way to the agent or with it, so its person is not needed yet. */
  isMending: z.boolean(),
});
export type CheckRun = z.output<typeof checkRun>;
