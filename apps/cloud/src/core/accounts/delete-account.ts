/** Deletes a person, with every workspace that nobody else is in. What they wrote in the others stays. */
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { lockComputers } from "../computers/list-computers.ts";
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

/** What `TOPICS.link` carries when a computer's owner is deleted. */
export const ACCOUNT_DELETED = "deleted";

/** What deleting the account does to a workspace. One that would have no owner keeps it from being deleted. */
export type Fate = "deleted" | "left" | "ownerless";

async function fateOf(tx: Work): Promise<Fate> {
  const others = (await listMembers(tx)).filter(({ userId }) => userId !== tx.actor.userId);
  if (others.length === 0) return "deleted";
  return others.some(({ role }) => role === "owner") ? "left" : "ownerless";
}

export function foreseeDeletion(ctx: AccountContext): Promise<(WorkspaceView & { fate: Fate })[]> {
  requireActor(ctx.actor, "person", "operator");
  return readAccount(ctx, async (tx) => {
    const fates = [];
    for (const workspace of await listWorkspaces(tx)) {
      fates.push({ ...workspace, fate: await readWorkspace({ ...tx, workspaceId: workspace.id }, fateOf) });
    }
    return fates;
  });
}

function onlyOwnerOf(names: string[]): Refusal {
  const listed = names.map((name) => JSON.stringify(name)).join(", ");
  const mend =
    "They must first make someone else an owner there, or delete it. Meanwhile, disable-user shuts them out.";
  return new Refusal("conflict", `They are the only owner of a workspace that has other members: ${listed}. ${mend}`);
}

async function withdrawFrom(tx: Work, name: string): Promise<Fate> {
  const fate = await fateOf(tx);
  if (fate === "ownerless") {
    if (tx.actor.kind === "operator") throw onlyOwnerOf([name]);
    throw new Refusal("conflict", `You are the only owner of ${name}. Make someone else an owner first, or delete it.`);
  }
  if (fate === "deleted") await eraseWorkspace(tx);
  else {
    await releaseMember(tx, tx.actor.userId, `${tx.actor.name} is no longer a member.`);
    await logActivity(
      tx,
      tx.actor.kind === "operator" ? "had their account deleted by the operator" : "deleted their account",
    );
  }
  return fate;
}

async function eraseAccount(ctx: AccountContext): Promise<void> {
  const { services } = ctx;
  const { userId } = ctx.actor;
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
    for (const { id } of computers) tx.afterCommit(() => announce(services, TOPICS.link(id), ACCOUNT_DELETED));
    return workspaceIds;
  });
  for (const workspaceId of erased) await eraseImages(services, workspaceId);
}

/** `password` is left out by an account that has none. */
export const accountDeletion = z.object({ password: password.optional() });

export async function deleteAccount(
  ctx: AccountContext,
  input: z.output<typeof accountDeletion>,
  address: string,
): Promise<void> {
  requireActor(ctx.actor, "person");
  await readAccount(ctx, requireFreshFactor);
  await confirmPassword(ctx, input.password ?? "", address);
  await eraseAccount(ctx);
}

/** Gives the names of the workspaces that went with it. */
export async function deleteAsOperator(ctx: AccountContext): Promise<string[]> {
  requireActor(ctx.actor, "operator");
  const workspaces = await foreseeDeletion(ctx);
  const named = (wanted: Fate): string[] => workspaces.filter(({ fate }) => fate === wanted).map(({ name }) => name);
  if (named("ownerless").length > 0) throw onlyOwnerOf(named("ownerless"));
  await eraseAccount(ctx);
  return named("deleted");
}
