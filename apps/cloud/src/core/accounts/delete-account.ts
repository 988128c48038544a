/** Deletes a person, with every workspace that nobody else is in. What they wrote in the others stays. */
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { lockComputers } from "../computers/list-computers.ts";
import { REMOVED } from "../computers/manage-computer.ts";
import { type AccountContext, atLength, readAccount, readWorkspace, reshapeWorkspace, type Work } from "../context.ts";
import { announce, TOPICS } from "../topics.ts";
import { logActivity } from "../workspaces/activity.ts";
import { eraseImages, eraseWorkspace } from "../workspaces/delete-workspace.ts";
import { listMembers } from "../workspaces/list-members.ts";
import { listWorkspaces, type WorkspaceView } from "../workspaces/list-workspaces.ts";
import { releaseMember } from "../workspaces/release.ts";
import { confirmPassword } from "./change-password.ts";
import { requireFreshFactor } from "./fresh-code.ts";
import { password } from "./passwords.ts";
import { endSignIns } from "./sign-ins.ts";

/** What deleting the account does to a workspace. One that would have no owner keeps it from being deleted. */
export type Fate = "deleted" | "left" | "ownerless";

async function fateOf(tx: Work): Promise<Fate> {
  const others = (await listMembers(tx)).filter(({ userId }) => userId !== tx.actor.userId);
  if (others.length === 0) return "deleted";
  return others.some(({ role }) => role === "owner") ? "left" : "ownerless";
}

export function foreseeDeletion(ctx: AccountContext): Promise<(WorkspaceView & { fate: Fate })[]> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, async (tx) => {
    const fates = [];
    for (const workspace of await listWorkspaces(tx)) {
      fates.push({ ...workspace, fate: await readWorkspace({ ...tx, workspaceId: workspace.id }, fateOf) });
    }
    return fates;
  });
}

async function withdrawFrom(tx: Work, name: string): Promise<Fate> {
  const fate = await fateOf(tx);
  if (fate === "ownerless") {
    throw new Refusal("conflict", `You are the only owner of ${name}. Make someone else an owner first, or delete it.`);
  }
  if (fate === "deleted") await eraseWorkspace(tx);
  else {
    await releaseMember(tx, tx.actor.userId, `${tx.actor.name} is no longer a member.`);
    await logActivity(tx, "deleted their account");
  }
  return fate;
}

/** `password` is left out by an account that has none. */
export const accountDeletion = z.object({ password: password.optional() });

export async function deleteAccount(
  ctx: AccountContext,
  input: z.output<typeof accountDeletion>,
  address: string,
): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  const { services } = ctx;
  await readAccount(ctx, requireFreshFactor);
  await confirmPassword(ctx, input.password ?? "", address);
  const erased = await atLength(ctx, "change", async (tx) => {
    // In the order that outbox entries lock: a computer, and then a workspace.
    const computers = await lockComputers(tx.db, userId);
    await tx.db.execute`SELECT 1 FROM computers WHERE user_id = ${userId}::uuid FOR NO KEY UPDATE`;
    const workspaceIds = [];
    for (const { id: workspaceId, name } of await listWorkspaces(tx)) {
      const fate = await reshapeWorkspace({ ...tx, workspaceId }, (inside) => withdrawFrom(inside, name));
      if (fate === "deleted") workspaceIds.push(workspaceId);
    }
    await endSignIns(tx, {});
    await tx.db.user.delete({ where: { id: userId } });
    for (const { id } of computers) tx.afterCommit(() => announce(services, TOPICS.link(id), REMOVED));
    return workspaceIds;
  });
  for (const workspaceId of erased) await eraseImages(services, workspaceId);
}
