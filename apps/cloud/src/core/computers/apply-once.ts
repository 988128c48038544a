import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { ENTRIES_IN_FLIGHT } from "@handback/protocol/link/messages";
import { isRefusal, Refusal, type RefusalCode } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, readAccount } from "../context.ts";

export interface EntryStamp {
  outboxId: string;
  sequence: number;
  /** When it happened, as the relay says. */
  at: number;
}

/** False if the entry was dealt with before. The row stays locked, so a second copy waits and then finds that. */
async function advance(tx: AccountWork, { outboxId, sequence }: EntryStamp): Promise<boolean> {
  const { computerId: id } = requireActor(tx.actor, "computer");
  const where = { id, outboxId, outboxSequence: { lt: sequence } };
  return (await tx.db.computer.updateMany({ where, data: { outboxSequence: sequence } })).count > 0;
}

/** Prisma's codes for a value that does not fit, a broken constraint and a missing row. */
const DATA_FAULTS = ["P2000", "P2002", "P2003", "P2004", "P2007", "P2011", "P2020", "P2023", "P2025"];

/** A fault in the code or the data, as against a service that is down. Retrying it would block the outbox for ever. */
export function wouldFailAgain(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const isBug = ["TypeError", "RangeError", "PrismaClientValidationError"].includes(error.name);
  return isBug || ("code" in error && DATA_FAULTS.includes(String(error.code)));
}

type Refused = { sequence: number; code: RefusalCode; message: string };

async function refusalsOf(tx: AccountWork): Promise<Refused[]> {
  const { computerId: id } = requireActor(tx.actor, "computer");
  const computer = await tx.db.computer.findUnique({ where: { id }, select: { outboxRefusals: true } });
  return (computer?.outboxRefusals ?? []) as Refused[];
}

/** The relay may never hear the refusal, and would take its repeat for accepted and delete it. */
async function countAsRefused(tx: AccountWork, stamp: EntryStamp, { code, message }: Refusal): Promise<void> {
  const { computerId: id } = requireActor(tx.actor, "computer");
  if (!(await advance(tx, stamp))) return;
  const refused = { sequence: stamp.sequence, code, message: storableTail(message, LIMITS.item) };
  const outboxRefusals = [...(await refusalsOf(tx)), refused].slice(-ENTRIES_IN_FLIGHT);
  await tx.db.computer.update({ where: { id }, data: { outboxRefusals } });
}

/**
 * Applies an outbox entry in the same transaction that counts it as dealt with, so it takes effect exactly once.
 * A refused entry counts as dealt with too. A repeat is refused again if it was, and otherwise gives undefined.
 */
export async function applyOnce<Result>(
  ctx: AccountContext,
  stamp: EntryStamp,
  apply: (tx: AccountWork) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await readAccount(ctx, async (tx) => {
      if (!(await advance(tx, stamp))) {
        const earlier = (await refusalsOf(tx)).find(({ sequence }) => sequence === stamp.sequence);
        if (earlier) throw new Refusal(earlier.code, earlier.message);
        return undefined;
      }
      tx.emit({ kind: "terminal", userId: tx.actor.userId });
      return apply({ ...tx, now: new Date(Math.min(Math.max(stamp.at, 0), tx.now.getTime())) });
    });
  } catch (error) {
    if (!isRefusal(error) && !wouldFailAgain(error)) throw error;
    if (!isRefusal(error)) ctx.services.log.error({ err: error }, "could not apply a relay's entry");
    const refusal = isRefusal(error) ? error : new Refusal("invalid_input", "The server could not apply this.");
    await readAccount(ctx, (tx) => countAsRefused(tx, stamp, refusal));
    throw refusal;
  }
}
