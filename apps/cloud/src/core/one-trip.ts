/** For the busiest operations: what context.ts does with several round trips, in one. */
import { personScope, type Statement } from "@handback/db/statement";
import { workspaceScope } from "@handback/db/workspace-scope";
import { type AccountContext, type Context, isOpen, noSuchWorkspace, readWorkspace } from "./context.ts";
import { isId } from "./ids.ts";

/** Joins the transaction, if the context is one. */
export async function queryWorkspace<Row>(ctx: Context, query: Statement<Row>): Promise<Row[]> {
  if (isOpen(ctx)) return readWorkspace(ctx, ({ db }) => db.query<Row>`${query}`);
  const { services, actor, workspaceId } = ctx;
  if (!isId(workspaceId)) throw noSuchWorkspace();
  const [[entry], rows] = await services.poolShares.run(actor.userId, () =>
    services.database.inOneTrip(workspaceScope(actor.userId, workspaceId), query),
  );
  if (!entry?.role) throw noSuchWorkspace();
  return rows;
}

/** In a transaction of its own. Gives the row that the first statement returned, if any. */
export async function updateAccount<Row>(
  { services, actor }: AccountContext,
  update: Statement<Row>,
  ...more: Statement[]
): Promise<Row | undefined> {
  const [, rows] = await services.poolShares.run(actor.userId, () =>
    services.database.inOneTrip(personScope(actor.userId), update, ...more),
  );
  return rows[0];
}
