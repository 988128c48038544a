/** Changing roles, removing and leaving. These run one at a time in a workspace, so it always keeps an owner. */
import { withServerScope } from "@handback/db/workspace-scope";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { addNotice } from "../accounts/notices.ts";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { publishToMembers } from "../changes.ts";
import { type Context, reshapeWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { logActivity } from "./activity.ts";
import { revokeBeyond } from "./invite.ts";
import { findMember, type Member } from "./list-members.ts";
import { findSharedWorkspace } from "./list-workspaces.ts";
import { releaseMember } from "./release.ts";
import { aRole, ROLES, requireRight } from "./roles.ts";

const PERSONAL = "You stay the owner of your personal workspace. It goes when your account does.";

/** For a member who is about to be no owner. Gives the workspace's name. */
async function requireAnotherOwner(tx: Work, { userId }: Member): Promise<string> {
  const { name } = await findSharedWorkspace(tx, PERSONAL);
  const others = { workspaceId: tx.workspaceId, role: "owner", userId: { not: userId } } as const;
  if ((await tx.db.membership.count({ where: others })) > 0) return name;
  throw new Refusal("conflict", `You are the only owner of ${name}. Make someone else an owner first, or delete it.`);
}

export const memberChoice = z.object({ userId: id.toLowerCase() });
export const roleChange = memberChoice.extend({ role: z.enum(ROLES) });

export function changeRole(ctx: Context, { userId, role }: z.output<typeof roleChange>): Promise<void> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    requireRight(tx, "manage_members", role);
    const member = await findMember(tx, userId);
    requireRight(tx, "manage_members", member.role);
    if (member.role === role) return;
    await requireAnotherOwner(tx, member);
    await tx.db.membership.updateMany({ where: { workspaceId: tx.workspaceId, userId }, data: { role } });
    tx.afterCommit(() => publishToMembers(tx.services, tx.workspaceId, "members"));
    await revokeBeyond(tx, userId, role);
    await logActivity(tx, userId === tx.actor.userId ? `became ${aRole(role)}` : `made ${member.name} ${aRole(role)}`);
  });
}

async function endMembership(tx: Work, member: Member): Promise<void> {
  const { db, workspaceId, actor, now } = tx;
  const { userId, name } = member;
  const isLeaving = userId === actor.userId;
  const workspaceName = await requireAnotherOwner(tx, member);
  await releaseMember(tx, userId, `${name} is no longer a member.`);
  await logActivity(tx, isLeaving ? "left" : `removed ${name}`);
  const what = isLeaving ? "Left" : `${actor.name} removed you from`;
  const entry = `${what} the workspace ${workspaceName}, which ended your tokens and connected agents there.`;
  await withServerScope(db, async () => {
    await logSecurity({ db, actor: member, now }, "token", entry);
    if (!isLeaving) await addNotice(db, { userId, text: entry, at: now });
  });
  await db.membership.deleteMany({ where: { workspaceId, userId } });
}

export function removeMember(ctx: Context, { userId }: z.output<typeof memberChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    requireRight(tx, "manage_members");
    const member = await findMember(tx, userId);
    requireRight(tx, "manage_members", member.role);
    await endMembership(tx, member);
  });
}

export function leaveWorkspace(ctx: Context): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => endMembership(tx, await findMember(tx, userId)));
}
