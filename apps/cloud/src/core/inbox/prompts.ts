/** The cloud's display copy of the prompts that wait on each computer. Only the computer's owner can read it. */
import type { SessionPrompt } from "@handback/protocol/sessions/prompts";
import { requireActor } from "../actor.ts";
import { differing } from "../changes.ts";
import { type AccountContext, readAccount } from "../context.ts";
import { defineSeal } from "../sealed.ts";
import type { SessionView } from "../sessions/view-session.ts";

type PromptView = SessionPrompt & { computerId: string };

const SEAL = defineSeal<SessionPrompt>("prompt");

/** These take the place of all that the computer showed before. */
export function showPrompts(ctx: AccountContext, prompts: SessionPrompt[]): Promise<void> {
  const { userId, computerId } = requireActor(ctx.actor, "computer");
  return readAccount(ctx, async ({ db, services, now, emit }) => {
    // Takes the row's lock, so that a disconnection either comes first or deletes what is written here.
    const where = { id: computerId, gatewayId: { not: null } };
    if ((await db.computer.updateMany({ where, data: { lastSeenAt: now } })).count === 0) return;
    const rows = await db.prompt.findMany({ where: { computerId } });
    const before = rows.flatMap(({ sealed }) => SEAL.open(services, computerId, sealed) ?? []);
    for (const { sessionId } of differing(before, prompts)) emit({ kind: "prompt", userId, sessionId });
    await db.prompt.deleteMany({ where: { computerId } });
    const data = prompts.map((prompt, position) => ({
      id: prompt.id,
      userId,
      computerId,
      position,
      sealed: SEAL.close(services, computerId, prompt),
    }));
    await db.prompt.createMany({ data, skipDuplicates: true });
  });
}

/** Each session's oldest first. */
export function listPrompts(ctx: AccountContext): Promise<PromptView[]> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, async ({ db, services }) => {
    const rows = await db.prompt.findMany({ orderBy: { position: "asc" } });
    return rows.flatMap(({ computerId, sealed }) => {
      const prompt = SEAL.open(services, computerId, sealed);
      return prompt ? { ...prompt, computerId } : [];
    });
  });
}

/** Only a session's own computer speaks for it. */
export function promptsOf(session: { id: string; computerId: string | null }, prompts: PromptView[]): PromptView[] {
  return prompts.filter(({ sessionId, computerId }) => sessionId === session.id && computerId === session.computerId);
}

/** Only a live session of the reader's own has any. */
export async function listSessionPrompts(ctx: AccountContext, session: SessionView | undefined): Promise<PromptView[]> {
  return session?.live && !session.isTeammates ? promptsOf(session, await listPrompts(ctx)) : [];
}
