/** Commands on their way to a computer, and the outcomes that come back. */

import type { Transaction } from "@handback/db/database";
import type { Command, Prisma } from "@handback/db/generated/client";
import { SERVER_SCOPE, sql } from "@handback/db/statement";
import { withServerScope } from "@handback/db/workspace-scope";
import { opensChannel } from "@handback/protocol/commands/actions";
import type { SignedCommand } from "@handback/protocol/commands/order";
import type { FactOf } from "@handback/protocol/link/facts";
import { PROOF_WORDS, type Proof } from "@handback/protocol/trust/decide";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { publishChange } from "../changes.ts";
import { type AccountContext, type AccountWork, readAccount } from "../context.ts";
import type { Services } from "../services.ts";
import { announce, TOPICS } from "../topics.ts";

export interface Delivery {
  id: string;
  computerId: string;
  command: SignedCommand;
}

export type Pending = { id: string } | { computerId: string } | { gatewayId: string };

/** Oldest first. */
export async function findPending(services: Services, which: Pending, except: string[] = []): Promise<Delivery[]> {
  const { id, computerId, gatewayId } = { id: null, computerId: null, gatewayId: null, ...which };
  const [, rows] = await services.database.inOneTrip(
    SERVER_SCOPE,
    sql<Omit<Delivery, "command"> & SignedCommand>`
      SELECT id, computer_id AS "computerId", body, signature FROM commands
      WHERE state = 'pending' AND expires_at > ${services.now()}::timestamptz
        AND (id = ${id}::uuid OR computer_id = ${computerId}::uuid
          OR (SELECT gateway_id FROM computers WHERE computers.id = computer_id) = ${gatewayId}::uuid)
        AND id <> ALL(${except}::uuid[])
      ORDER BY created_at`,
  );
  return rows.map(({ body, signature, ...address }) => ({ ...address, command: { body, signature } }));
}

type Announced = Pick<Command, "id" | "userId" | "type" | "taskId" | "sessionId"> & { request: unknown };

export function announceOutcome(services: Services, command: Announced): void {
  const { id, userId, taskId, sessionId, request } = command;
  announce(services, TOPICS.command(id));
  // No page shows these, and each page that has a terminal sends one.
  if (!opensChannel(command))
    publishChange(services, { kind: request ? "request" : "command", userId, taskId, sessionId });
}

const SETTLED = {
  id: true,
  userId: true,
  type: true,
  summary: true,
  sentBy: true,
  state: true,
  proof: true,
  taskId: true,
  sessionId: true,
  request: true,
  computer: { select: { name: true } },
} as const;

function logOutcome(
  db: Transaction,
  now: Date,
  command: Prisma.CommandGetPayload<{ select: typeof SETTLED }>,
): Promise<void> {
  const { summary, computer, sentBy, proof, state } = command;
  const how = proof ? ` ${PROOF_WORDS[proof as Proof]}` : "";
  return logSecurity(
    { db, actor: command, now },
    "command",
    `${summary}, on ${computer.name}. Sent by ${sentBy}${how}: ${state}.`,
  );
}

/** The computer's word stands even if the cloud had given the command up as expired. */
export function recordOutcome(ctx: AccountContext, { commandId, outcome }: FactOf<"outcome">): Promise<void> {
  const { computerId } = requireActor(ctx.actor, "computer");
  return readAccount(ctx, async (tx) => {
    const where = { id: commandId, computerId, state: { not: outcome.state } };
    const data = { ...outcome, reason: outcome.reason ?? null, result: outcome.result || undefined };
    const [command] = await tx.db.command.updateManyAndReturn({ where, data, select: SETTLED });
    if (!command) return;
    await logOutcome(tx.db, tx.now, command);
    tx.afterCommit(() => announceOutcome(tx.services, command));
  });
}

/** Gives up commands that have not run, whoever sent them. */
export function withdrawCommands(tx: AccountWork, where: Prisma.CommandWhereInput, reason: string): Promise<void> {
  const data = { state: "expired", reason } as const;
  return withServerScope(tx.db, async () => {
    for (const command of await tx.db.command.updateManyAndReturn({ where, data, select: SETTLED })) {
      await logOutcome(tx.db, tx.now, command);
      tx.afterCommit(() => announceOutcome(tx.services, command));
    }
  });
}

const EXPIRY_REASONS = [
  ["pending", "The computer did not answer in time. Check that its relay runs, then try again."],
  ["waiting", "Nobody allowed it in time."],
] as const;

/** As many as one transaction logs in a second or two. The next sweep takes the rest. */
const EXPIRED_AT_ONCE = 1000;

export async function expireCommands(services: Services): Promise<void> {
  const now = services.now();
  // Prisma's own query would match no partial index, and read every command that is kept. So would the index of
  // expiries, which `coalesce` keeps the planner from.
  const [, due] = await services.database.inOneTrip(
    SERVER_SCOPE,
    sql<{ id: string }>`
      SELECT id FROM commands WHERE state IN ('pending', 'waiting') AND coalesce(expires_at <= ${now}::timestamptz, false)
      LIMIT ${EXPIRED_AT_ONCE}::int`,
  );
  if (due.length === 0) return;
  const expired = await services.database.asServer(async (db) => {
    const commands = [];
    for (const [state, reason] of EXPIRY_REASONS) {
      const where = { id: { in: due.map(({ id }) => id) }, state, expiresAt: { lte: now } };
      commands.push(
        ...(await db.command.updateManyAndReturn({ where, data: { state: "expired", reason }, select: SETTLED })),
      );
    }
    for (const command of commands) await logOutcome(db, now, command);
    return commands;
  });
  for (const command of expired) announceOutcome(services, command);
}
