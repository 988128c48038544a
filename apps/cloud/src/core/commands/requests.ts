/** The cloud's display copy of what waits on each computer. The computer holds the request, and decides. */
import type { WaitingRequest } from "@handback/protocol/commands/request";
import { requireActor } from "../actor.ts";
import { type AccountContext, readAccount } from "../context.ts";
import { announceOutcome } from "./delivery.ts";
import { dropRequest } from "./end-work.ts";
import { lookupColumns } from "./issue-command.ts";

export type RequestView = WaitingRequest & { computerId: string; computerName: string; askedAt: Date };

export function recordRequest(ctx: AccountContext, request: WaitingRequest): Promise<void> {
  const { userId, computerId } = requireActor(ctx.actor, "computer");
  const { id, action, proof } = request;
  return readAccount(ctx, async (tx) => {
    const times = { createdAt: tx.now, expiresAt: new Date(request.expiresAt) };
    const own = {
      id,
      userId,
      computerId,
      body: "",
      signature: "",
      sentBy: request.askedBy,
      ...lookupColumns(action),
      ...times,
    };
    await tx.db.command.createMany({ data: own, skipDuplicates: true });
    await tx.db.command.updateMany({
      where: { id, computerId, state: "pending" },
      data: { state: "waiting", request, proof },
    });
    const known = await tx.db.command.findFirst({ where: { id, computerId }, select: { withdrawal: true } });
    if (known?.withdrawal) await dropRequest(tx, own, known.withdrawal);
    tx.afterCommit(() => announceOutcome(tx.services, { ...own, request }));
  });
}

/** Oldest first. */
export function listRequests(ctx: AccountContext): Promise<RequestView[]> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, async ({ db, now }) => {
    const rows = await db.command.findMany({
      where: { state: "waiting", expiresAt: { gt: now } },
      select: { request: true, createdAt: true, computer: { select: { id: true, name: true } } },
      orderBy: { createdAt: "asc" },
    });
    return rows.map(({ request, createdAt, computer }) => ({
      ...(request as WaitingRequest),
      computerId: computer.id,
      computerName: computer.name,
      askedAt: createdAt,
    }));
  });
}
