/** What was used, by day and by project, or on one task. */
import { sumUsage, totalTokens, type Usage } from "@handback/protocol/sessions/usage";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace } from "../context.ts";
import { findProject, reachableProjects } from "../projects/find-project.ts";
import { lastDays } from "./days.ts";

export const USAGE_PERIODS = [7, 30, 90] as const;

export interface UsageQuery {
  days: (typeof USAGE_PERIODS)[number];
  timeZone: string;
  /** A project's key. */
  project?: string | undefined;
}

export interface UsageOverview {
  total: Usage;
  /** Oldest first, with the days on which nothing was used. */
  days: { date: string; usage: Usage }[];
  /** Those that used anything, most tokens first. */
  projects: { key: string; name: string; usage: Usage }[];
}

/** Reads at most a row for each project and quarter of an hour, however many sessions there were. */
export function getUsage(ctx: Context, query: UsageQuery): Promise<UsageOverview> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const only = query.project ? (await findProject(tx, query.project)).id : null;
    const days = lastDays(query.days, tx.now, query.timeZone);
    const starts = days.map(({ start }) => start.toISOString());
    const rows = await tx.db.query<Usage & { day: number | null; projectId: string | null }>`
      SELECT width_bucket(at, ${starts}::text[]::timestamptz[]) AS day, project_id AS "projectId",
        sum(input_tokens) AS "inputTokens", sum(cached_tokens) AS "cachedTokens",
        sum(output_tokens) AS "outputTokens", sum(working_milliseconds) AS "workingMilliseconds"
      FROM usage_slices
      WHERE at >= ${starts[0] ?? null}::text::timestamptz AND (${only}::uuid IS NULL OR project_id = ${only}::uuid)
      GROUP BY GROUPING SETS (1, 2)`;
    const byProject = new Map(rows.map((row) => [row.projectId, row]));
    const projects = (await reachableProjects(tx)).flatMap(({ id, key, name }) => {
      const row = byProject.get(id);
      return row ? [{ key, name, usage: sumUsage([row]) }] : [];
    });
    return {
      total: sumUsage(projects.map(({ usage }) => usage)),
      days: days.map(({ date }, index) => ({ date, usage: sumUsage(rows.filter(({ day }) => day === index + 1)) })),
      projects: projects.toSorted((one, other) => totalTokens(other.usage) - totalTokens(one.usage)),
    };
  });
}

/** Over all the task's sessions, the deleted ones too. */
export function getTaskUsage(ctx: Context, taskId: string): Promise<{ usage: Usage; sessions: number }> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async ({ db }) => {
    const own = await db.session.findMany({ where: { taskId }, select: { id: true, usage: true } });
    const where = { reviewedSessionId: { in: own.map(({ id }) => id) } };
    const reviewers = await db.session.findMany({ where, select: { usage: true } });
    const known = [...own, ...reviewers].flatMap(({ usage }) => (usage as Usage | null) ?? []);
    return { usage: sumUsage(known), sessions: known.length };
  });
}
