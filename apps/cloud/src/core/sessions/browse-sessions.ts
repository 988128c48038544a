/** Sessions for the Sessions and Computers pages. Each list is read from an index, however many sessions there are. */
import { type Statement, sql } from "@handback/db/statement";
import { LIMITS } from "@handback/protocol/limits";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, type Context, readWorkspace, type Work } from "../context.ts";
import { findProject } from "../projects/find-project.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { linesOf, type SessionLine } from "./list-sessions.ts";

/** Two screens of rows, which every live update renders again. */
export const SESSIONS_PER_PAGE = 50;

/**
 * Under row-level security Postgres looks up no enum in an index. It does use a partial index whose condition
 * stands in the query word for word, and each of these but the last has one.
 */
const CONDITIONS = {
  active: sql`state IN ('starting', 'running')`,
  finished: sql`state = 'finished'`,
  stopped: sql`state = 'stopped'`,
  failed: sql`state = 'failed'`,
  done: sql`state = 'done'`,
  closed: sql`state = 'closed'`,
  ended: sql`state NOT IN ('starting', 'running')`,
};

/** A part of an address that makes no sense is left out. */
export const sessionFilter = z.object({
  state: z.enum(["active", "finished", "stopped", "failed", "done", "closed"]).optional().catch(undefined),
  project: z.string().min(1).optional().catch(undefined),
  computer: z.uuid().optional().catch(undefined),
  /** The id of the last session of the page before. */
  after: z.uuid().optional().catch(undefined),
});
export type SessionFilter = z.output<typeof sessionFilter>;

export interface SessionPage {
  /** Newest first. */
  sessions: SessionLine[];
  /** The next page's `after`, if there is one. */
  next: string | undefined;
}

const NO_SESSIONS: SessionPage = { sessions: [], next: undefined };

function olderThan({ id, createdAt }: { id: string; createdAt: Date }): Statement {
  return sql`AND created_at <= ${createdAt}::timestamptz AND (created_at < ${createdAt}::timestamptz OR id < ${id}::uuid)`;
}

async function readPage(tx: Work, state: keyof typeof CONDITIONS, filter: SessionFilter): Promise<SessionPage> {
  const projectId = filter.project ? (await findProject(tx, filter.project)).id : null;
  const last = filter.after ? await tx.db.session.findUnique({ where: { id: filter.after } }) : null;
  const rows = await tx.db.query<{ id: string }>`
    SELECT id FROM sessions
    WHERE ${CONDITIONS[state]} AND NOT deleted
      ${projectId ? sql`AND project_id = ${projectId}::uuid` : sql``}
      ${filter.computer ? sql`AND computer_id = ${filter.computer}::uuid` : sql``}
      ${last ? olderThan(last) : sql``}
    ORDER BY created_at DESC, id DESC LIMIT ${SESSIONS_PER_PAGE + 1}`;
  const ids = rows.slice(0, SESSIONS_PER_PAGE).map(({ id }) => id);
  const lines = await linesOf(tx, { id: { in: ids } }, SESSIONS_PER_PAGE);
  return {
    sessions: lines.toSorted((one, other) => ids.indexOf(one.id) - ids.indexOf(other.id)),
    next: rows.length > ids.length ? ids.at(-1) : undefined,
  };
}

/** With no `state`, the first page has those at work as well, and `after` pages through the others. */
export function browseSessions(
  ctx: Context,
  filter: SessionFilter,
): Promise<{ active: SessionPage; ended: SessionPage }> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const { state, after } = filter;
    const hasActive = state ? state === "active" : !after;
    return {
      active: hasActive ? await readPage(tx, "active", filter) : NO_SESSIONS,
      ended: state === "active" ? NO_SESSIONS : await readPage(tx, state ?? "ended", filter),
    };
  });
}

/** What `max-sessions` counts: the open terminals on these computers, in all of their owner's workspaces. */
export async function listOpenTerminals(ctx: AccountContext, computerIds: string[]): Promise<SessionLine[]> {
  requireActor(ctx.actor, "person");
  const where = { live: true, computerId: { in: computerIds } };
  const sessions: SessionLine[] = [];
  for (const { id: workspaceId } of await listWorkspaces(ctx)) {
    const read = async (tx: Work): Promise<SessionLine[]> => {
      // With an order and a limit, Postgres might walk through every session in that order instead.
      const open = await tx.db.session.findMany({ where, select: { id: true } });
      return linesOf(tx, { id: { in: open.map(({ id }) => id) } }, LIMITS.page);
    };
    sessions.push(...(await readWorkspace({ ...ctx, workspaceId }, read)));
  }
  return sessions;
}
