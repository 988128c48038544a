/** Which computers are online, and through which gateway. Each step is one round trip: after a restart, thousands take it at once. */
import { isDeepStrictEqual } from "node:util";
import { SERVER_SCOPE, sql } from "@handback/db/statement";
import { verifyText } from "@handback/protocol/commands/signatures";
import type { ComputerDescription } from "@handback/protocol/link/description";
import { helloContent } from "@handback/protocol/link/messages";
import { Refusal } from "@handback/protocol/refusal";
import { type Relay, requireActor } from "../actor.ts";
import { differing, publishChange } from "../changes.ts";
import type { AccountContext } from "../context.ts";
import { updateAccount } from "../one-trip.ts";
import type { Services } from "../services.ts";
import { announce, TOPICS } from "../topics.ts";

/** A gateway that has not reported for this long is taken for dead, and its computers for offline. */
const GATEWAY_SILENCE_MILLISECONDS = 30_000;

export interface Connection {
  gatewayId: string;
  connectionId: string;
  outboxId: string;
}

/** A column for a row of `computers`: the workspaces in which teammates may be looking at its sessions. */
const SHARED_IN = sql`ARRAY(
  SELECT workspace_id::text FROM memberships WHERE user_id = computers.user_id
    AND (SELECT personal_user_id IS NULL FROM workspaces WHERE id = workspace_id)) AS "sharedIn"`;
type Shared = { sharedIn: string[] };

function publishPresence(services: Services, userId: string, { sharedIn }: Shared): void {
  publishChange(services, { kind: "computer", userId });
  for (const workspaceId of sharedIn) publishChange(services, { kind: "presence", workspaceId });
}

/** The computer whose key signed this nonce, if it is still paired and its account is not disabled. */
export async function identifyComputer(
  services: Services,
  { computerId, signature }: { computerId: string; signature: string },
  nonce: string,
): Promise<Relay | "disabled" | null> {
  const [, [computer]] = await services.database.inOneTrip(
    SERVER_SCOPE,
    sql<{ userId: string; name: string; publicKey: string; isDisabled: boolean }>`
      SELECT user_id AS "userId", name, public_key AS "publicKey",
        (SELECT disabled_at IS NOT NULL FROM users WHERE users.id = user_id) AS "isDisabled"
      FROM computers WHERE id = ${computerId}::uuid`,
  );
  if (!computer || !verifyText(computer.publicKey, "hello", helloContent(computerId, nonce), signature)) return null;
  if (computer.isDisabled) return "disabled";
  return { kind: "computer", userId: computer.userId, name: computer.name, computerId };
}

export async function markConnected(ctx: AccountContext, connection: Connection): Promise<void> {
  const { computerId: id, userId } = requireActor(ctx.actor, "computer");
  const { gatewayId, connectionId, outboxId } = connection;
  // The lock on the account makes this wait for a disabling that is under way, which would miss this link.
  const paired = await updateAccount(
    ctx,
    sql<Shared>`
      UPDATE computers SET gateway_id = ${gatewayId}::uuid, connection_id = ${connectionId}::uuid,
        last_seen_at = ${ctx.services.now()}::timestamptz, outbox_id = ${outboxId}::uuid,
        outbox_sequence = CASE WHEN outbox_id <> ${outboxId}::uuid THEN 0 ELSE outbox_sequence END,
        outbox_refusals = CASE WHEN outbox_id <> ${outboxId}::uuid THEN '[]' ELSE outbox_refusals END
      WHERE id = ${id}::uuid AND EXISTS (SELECT FROM users WHERE id = ${userId}::uuid AND disabled_at IS NULL FOR SHARE)
      RETURNING ${SHARED_IN}`,
    sql`DELETE FROM prompts WHERE computer_id = ${id}::uuid`,
  );
  if (!paired) throw new Refusal("not_found", "There is no such computer.");
  publishPresence(ctx.services, userId, paired);
  announce(ctx.services, TOPICS.link(id), connectionId);
}

/** Does nothing if the computer has connected again since. */
export async function markDisconnected(ctx: AccountContext, connectionId: string): Promise<void> {
  const { computerId: id, userId } = requireActor(ctx.actor, "computer");
  const current = await updateAccount(
    ctx,
    sql<Shared>`
      UPDATE computers SET gateway_id = NULL, connection_id = NULL, last_seen_at = ${ctx.services.now()}::timestamptz
      WHERE id = ${id}::uuid AND connection_id = ${connectionId}::uuid RETURNING ${SHARED_IN}`,
    sql`DELETE FROM prompts WHERE computer_id = (SELECT id FROM computers WHERE id = ${id}::uuid AND gateway_id IS NULL)`,
  );
  if (!current) return;
  publishPresence(ctx.services, userId, current);
  announce(ctx.services, TOPICS.link(id));
}

/** A computer that only connected again says the same as before, which writes nothing. `previous` is the last on this link. */
export async function describeComputer(
  ctx: AccountContext,
  description: ComputerDescription,
  previous?: ComputerDescription,
): Promise<void> {
  const { computerId: id, userId } = requireActor(ctx.actor, "computer");
  const hasChanged = await updateAccount(
    ctx,
    sql`
      UPDATE computers SET description = given FROM CAST(${JSON.stringify(description)}::text AS jsonb) given
      WHERE id = ${id}::uuid AND description IS DISTINCT FROM given RETURNING id`,
  );
  if (!hasChanged) return;
  // A new worktree in one project changes nothing on the pages of another.
  const isOnlyFolders = isDeepStrictEqual({ ...previous, folders: [] }, { ...description, folders: [] });
  if (!isOnlyFolders) publishChange(ctx.services, { kind: "computer", userId });
  const projectIds = differing(previous?.folders ?? [], description.folders).map(({ projectId }) => projectId);
  for (const projectId of new Set(projectIds)) publishChange(ctx.services, { kind: "folder", userId, projectId });
}

/** Notes that the gateway lives, and gives the ids of the connections that count as its own. */
export async function reportGateway(services: Services, id: string): Promise<Set<string>> {
  const [, , [held]] = await services.database.inOneTrip(
    SERVER_SCOPE,
    sql`
      INSERT INTO gateways (id, seen_at) VALUES (${id}::uuid, ${services.now()}::timestamptz)
      ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`,
    // As one text, since ten thousand rows would hold up everything else in the process.
    sql<{ ids: string | null }>`
      SELECT string_agg(connection_id::text, ' ') AS ids FROM computers WHERE gateway_id = ${id}::uuid`,
  );
  return new Set(held?.ids?.split(" "));
}

/** For connections whose end could not be written when it came. */
export async function markLost(services: Services, gatewayId: string, connectionIds: string[]): Promise<void> {
  if (connectionIds.length === 0) return;
  const [, lost] = await services.database.inOneTrip(
    SERVER_SCOPE,
    sql<Omit<Relay, "kind"> & { connectionId: string }>`
      SELECT id AS "computerId", user_id AS "userId", name, connection_id AS "connectionId" FROM computers
      WHERE gateway_id = ${gatewayId}::uuid AND connection_id = ANY(${connectionIds}::uuid[])`,
  );
  for (const { connectionId, ...computer } of lost) {
    await markDisconnected({ services, actor: { kind: "computer", ...computer } }, connectionId);
  }
}

/**
 * Takes the silent gateways off the list, with the computers that they held. A gateway takes itself off only when it
 * leaves: its own report looks old too if the clock has just jumped, as it does after a sleep.
 */
export async function dropGateways(services: Services, ownId: string, { isLeaving = false } = {}): Promise<void> {
  const since = new Date(services.now().getTime() - GATEWAY_SILENCE_MILLISECONDS);
  const silent = { id: { not: ownId }, seenAt: { lt: since } };
  const computers = await services.database.asServer(async (db) => {
    const dropped = [];
    for (const { id, seenAt } of await db.gateway.findMany({
      where: { OR: [silent, ...(isLeaving ? [{ id: ownId }] : [])] },
    })) {
      dropped.push(
        ...(await db.query<Shared & { id: string; userId: string }>`
          UPDATE computers SET gateway_id = NULL, connection_id = NULL, last_seen_at = ${seenAt}::timestamptz
          WHERE gateway_id = ${id}::uuid RETURNING id, user_id AS "userId", ${SHARED_IN}`),
      );
      await db.gateway.deleteMany({ where: { id } });
    }
    if (dropped.length > 0) await db.prompt.deleteMany({ where: { computerId: { in: dropped.map(({ id }) => id) } } });
    return dropped;
  });
  for (const { id, userId, ...shared } of computers) {
    announce(services, TOPICS.link(id));
    publishPresence(services, userId, shared);
  }
}
