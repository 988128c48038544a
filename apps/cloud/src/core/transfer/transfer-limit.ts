/** An export or an import can hold a connection for minutes, so a process runs few, and one for each person. */
import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import type { AccountContext } from "../context.ts";
import { requireRate } from "../rate-limits.ts";

const SHARE_OF_POOL = 1 / 4;
const busyPeople = new Set<string>();

export async function withinTransferLimit<Result>(ctx: AccountContext, work: () => Promise<Result>): Promise<Result> {
  const { userId } = requireActor(ctx.actor, "person");
  requireRate(ctx.services, ctx.actor, "actions");
  if (busyPeople.has(userId)) throw new Refusal("throttled", "You have an export or import under way. Let it finish.");
  if (busyPeople.size >= ctx.services.config.databaseConnections * SHARE_OF_POOL) {
    throw new Refusal("throttled", "The server is busy with other exports and imports. Try again in a few minutes.");
  }
  busyPeople.add(userId);
  try {
    return await work();
  } finally {
    busyPeople.delete(userId);
  }
}
