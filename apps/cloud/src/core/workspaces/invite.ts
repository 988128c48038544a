/** Makes, mails, lists and revokes a workspace's invitations. */

import type { Invitation } from "@handback/db/generated/client";
import { withServerScope } from "@handback/db/workspace-scope";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { count, paragraphs } from "@handback/protocol/wording";
import { z } from "zod";
import { newAccount } from "../accounts/create-account.ts";
import { newSecret } from "../accounts/credentials.ts";
import { getProfile } from "../accounts/profile.ts";
import { requireActor } from "../actor.ts";
import type { AccountContext } from "../context.ts";
import { type Context, changeWorkspace, readAccount, readWorkspace, reshapeWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { invitationPath } from "../links.ts";
import { repeatable } from "../repeatable.ts";
import { logActivity } from "./activity.ts";
import { bringsInPeople, hashInvitationToken, lookUpInvitation } from "./invitations.ts";
import { TEAM_LIMITS } from "./limits.ts";
import { listMembers } from "./list-members.ts";
import { findSharedWorkspace } from "./list-workspaces.ts";
import { aRole, may, ROLES, type Role, requireRight } from "./roles.ts";

export const newInvitation = z.object({ email: newAccount.shape.email, role: z.enum(ROLES) });

export interface Invited {
  id: string;
  email: string;
  /** Why no mail was queued, on a server that sends mail. What becomes of one that was is in `listInvitations`. */
  problem?: string | undefined;
  /** Never shown again. */
  link: string;
}

/** Expired ones go, and so does an earlier one to this address. */
async function makeRoom(tx: Work, email: string): Promise<void> {
  await tx.db.invitation.deleteMany({ where: { expiresAt: { lte: tx.now } } });
  const earlier = await tx.db.invitation.findFirst({ where: { email } });
  if (earlier) {
    requireRight(tx, "invite", earlier.role);
    await tx.db.invitation.delete({ where: { id: earlier.id } });
  }
  if ((await tx.db.invitation.count()) >= TEAM_LIMITS.invitations) {
    throw new Refusal("refused", `${TEAM_LIMITS.invitations} invitations are open already. Revoke one first.`);
  }
}

type NewInvitation = z.output<typeof newInvitation>;

function addInvitation(
  ctx: Context,
  { email, role }: NewInvitation,
): Promise<{ id: string; token: string; workspaceName: string }> {
  const { userId: inviterId } = requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    const { db, services, workspaceId, now } = tx;
    requireRight(tx, "invite", role);
    const { name } = await findSharedWorkspace(
      tx,
      "Your personal workspace is for you alone. Create a workspace to share.",
    );
    if ((await listMembers(tx)).some((member) => member.email === email)) {
      throw new Refusal("conflict", `${email} is a member already.`);
    }
    await makeRoom(tx, email);
    const token = newSecret();
    const tokenHash = hashInvitationToken(services, token);
    const expiresAt = new Date(now.getTime() + TEAM_LIMITS.invitationDays * 24 * 60 * 60_000);
    const mailState = services.mail && "waiting";
    const { id } = await db.invitation.create({
      data: { workspaceId, inviterId, email, role, tokenHash, mailState, createdAt: now, expiresAt },
    });
    await logActivity(tx, `invited ${email} as ${aRole(role)}`);
    return { id, token, workspaceName: name };
  });
}

const createInvitation = repeatable({
  name: "invitation",
  create: addInvitation,
  remember: ({ token }) => token,
  async find(tx, token) {
    // An invitation goes when its inviter loses the right to make it.
    const found = await withServerScope(tx.db, () => lookUpInvitation(tx.services, tx.db, token));
    return found && { id: found.id, token, workspaceName: found.workspaceName };
  },
});

/**
 * It never looks for an account with that address, so neither its answer nor its time tells of one. A repeat mails the
 * same link again, since the first call may have ended before its mail was queued.
 */
export async function invite(ctx: Context, { email, role }: NewInvitation): Promise<Invited> {
  const { id, token, workspaceName } = await createInvitation(ctx, { email, role });
  const link = ctx.services.config.url + invitationPath(token);
  const problem = await mailInvitation(ctx, { id, email, role, link, workspaceName });
  if (problem) {
    await changeWorkspace(ctx, ({ db }) => db.invitation.updateMany({ where: { id }, data: { mailState: null } }));
  }
  return { id, email, link, problem };
}

/** Whether the actor's invitations work for someone who has no account. */
export function mayInviteNewPeople(ctx: AccountContext): Promise<boolean> {
  const { userId } = requireActor(ctx.actor, "person");
  return readAccount(ctx, async ({ db, services }) =>
    bringsInPeople(services, await db.user.findUniqueOrThrow({ where: { id: userId } })),
  );
}

export type InvitationView = Pick<Invitation, "id" | "email" | "role" | "mailState" | "createdAt" | "expiresAt">;

/** The open ones, newest first. */
export function listInvitations(ctx: Context): Promise<InvitationView[]> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, (tx) => {
    requireRight(tx, "invite");
    return tx.db.invitation.findMany({
      where: { expiresAt: { gt: tx.now } },
      select: { id: true, email: true, role: true, mailState: true, createdAt: true, expiresAt: true },
      orderBy: { createdAt: "desc" },
    });
  });
}

export const invitationChoice = z.object({ invitationId: id });

export function revokeInvitation(ctx: Context, { invitationId }: z.output<typeof invitationChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    requireRight(tx, "invite");
    const found = await tx.db.invitation.findUnique({ where: { id: invitationId } });
    if (!found) throw new Refusal("not_found", "There is no such invitation. It may just have been accepted.");
    requireRight(tx, "invite", found.role);
    await tx.db.invitation.delete({ where: { id: invitationId } });
    await logActivity(tx, `revoked the invitation of ${found.email}`);
  });
}

/** Ends those of a member's invitations that they could not make in their new role. */
export async function revokeBeyond(tx: Work, inviterId: string, role: Role): Promise<void> {
  const beyond = ROLES.filter((offered) => !may(role, "invite", offered));
  await tx.db.invitation.deleteMany({ where: { inviterId, role: { in: beyond } } });
}

/** Gives the reason if the mail could not be queued. The invitation stands even so, since its link can be copied. */
async function mailInvitation(
  ctx: AccountContext,
  {
    id: invitationId,
    email,
    role,
    link,
    workspaceName,
  }: { id: string; email: string; role: Role; link: string; workspaceName: string },
): Promise<string | undefined> {
  const { services } = ctx;
  if (!services.mail) return undefined;
  const inviter = await getProfile(ctx);
  const text = paragraphs(
    `"${inviter.name}" (${inviter.confirmedEmail}) invites you to the Handback workspace "${workspaceName}", as ${aRole(role)}. To accept, open:`,
    link,
    !(await mayInviteNewPeople(ctx)) &&
      "You need an account there under this address. If you have none, ask the server's operator.",
    `The link works once, for ${count(TEAM_LIMITS.invitationDays, "day")}. If you did not expect it, ignore this mail.`,
  );
  const subject = "You are invited to a workspace on Handback";
  try {
    await services.mail.send(
      { kind: "invitation", invitationId, to: email, subject, text: `${text}\n` },
      ctx.actor.userId,
    );
    return undefined;
  } catch (error) {
    if (isRefusal(error)) return error.message;
    services.log.error({ err: error }, "could not queue an invitation");
    return "The server could not queue the mail.";
  }
}
