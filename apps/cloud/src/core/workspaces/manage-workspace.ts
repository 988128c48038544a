/** Creating and renaming a workspace. */
import { randomUUID } from "node:crypto";
import { withServerScope } from "@handback/db/workspace-scope";
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { lockAccount } from "../accounts/lock-account.ts";
import { requireActor } from "../actor.ts";
import { publishToMembers } from "../changes.ts";
import { type AccountContext, type AccountWork, type Context, changeWorkspace, readAccount } from "../context.ts";
import { repeatable } from "../repeatable.ts";
import { logActivity } from "./activity.ts";
import { announceMembership } from "./invitations.ts";
import { TEAM_LIMITS } from "./limits.ts";
import { requireRight } from "./roles.ts";

export const workspaceName = z.object({ name: line(LIMITS.name) });
export type WorkspaceName = z.output<typeof workspaceName>;

function addWorkspace(ctx: AccountContext, { name }: WorkspaceName): Promise<string> {
  const { userId } = requireActor(ctx.actor, "person");
  const workspaceId = randomUUID();
  return readAccount(ctx, async (tx) => {
    const { db, now } = tx;
    // Keeps the count true, and waits for a deletion of the account, which would leave this without an owner.
    await lockAccount(db, userId);
    if ((await db.membership.count({ where: { userId } })) >= TEAM_LIMITS.workspaces) {
      throw new Refusal("refused", `You are in ${TEAM_LIMITS.workspaces} workspaces. Leave or delete one first.`);
    }
    const data = { id: workspaceId, name, createdAt: now, memberships: { create: { userId, role: "owner" as const } } };
    await withServerScope(db, () => db.workspace.create({ data }));
    await changeWorkspace({ ...tx, workspaceId }, (inside) => logActivity(inside, "created the workspace"));
    tx.afterCommit(() => announceMembership(tx.services, workspaceId, userId));
    return workspaceId;
  });
}

/** The same id, while the actor is a member there. */
export async function findOwnWorkspace({ db, actor }: AccountWork, workspaceId: string): Promise<string | undefined> {
  return (await db.membership.findFirst({ where: { workspaceId, userId: actor.userId } }))?.workspaceId;
}

/** Gives its id. The actor is its owner. */
export const createWorkspace = repeatable({
  name: "workspace",
  create: addWorkspace,
  remember: (id) => id,
  find: findOwnWorkspace,
});

export function renameWorkspace(ctx: Context, { name }: WorkspaceName): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    requireRight(tx, "rename");
    const where = { id: tx.workspaceId, name: { not: name } };
    const { count } = await tx.db.workspace.updateMany({ where, data: { name } });
    tx.afterCommit(() => publishToMembers(tx.services, tx.workspaceId, "account"));
    if (count > 0) await logActivity(tx, `renamed the workspace to ${name}`);
  });
}
