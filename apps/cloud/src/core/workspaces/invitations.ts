/** Looks an invitation up by its token, and turns it into a membership. Making one is in invite.ts. */
import type { Transaction } from "@handback/db/database";
import { enterWorkspace, holdWorkspace } from "@handback/db/workspace-scope";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { hashCredential } from "../accounts/credentials.ts";
import { lockAccount } from "../accounts/lock-account.ts";
import { requireActor } from "../actor.ts";
import { publishChange, publishToMembers } from "../changes.ts";
import type { AccountContext } from "../context.ts";
import type { Services } from "../services.ts";
import { logActivity } from "./activity.ts";
import { takeAwaitingTasks } from "./awaited-assignees.ts";
import { TEAM_LIMITS } from "./limits.ts";
import { aRole, type Role } from "./roles.ts";

/** One answer for a token that is wrong, used, revoked or expired. */
const DEAD_INVITATION = "This invitation was used, has expired or was withdrawn. Ask for a new one.";

/** What the holder of its token may know. Nothing in it depends on whether the address has an account. */
export interface OpenInvitation {
  id: string;
  workspaceId: string;
  workspaceName: string;
  inviterName: string;
  email: string;
  role: Role;
  /** The operator lets its maker bring in new people, as of now. */
  isFromInviter: boolean;
  makesAccount: boolean;
}

/** Whether this person's invitations work for someone who has no account. */
export function bringsInPeople({ config }: Services, { isInviter }: { isInviter: boolean }): boolean {
  return isInviter || config.signup === "open";
}

export function hashInvitationToken(services: Services, token: string): string {
  return hashCredential(services, "invitation", token.trim());
}

/** The transaction needs the server's scope. */
export async function lookUpInvitation(
  services: Services,
  db: Transaction,
  token: string,
): Promise<OpenInvitation | null> {
  const user = { select: { name: true, isInviter: true, disabledAt: true } } as const;
  const found = await db.invitation.findUnique({
    where: { tokenHash: hashInvitationToken(services, token), expiresAt: { gt: services.now() } },
    include: { inviter: { select: { user, workspace: { select: { name: true } } } } },
  });
  if (!found || found.inviter.user.disabledAt) return null;
  const { id, workspaceId, email, role, inviter } = found;
  return {
    id,
    workspaceId,
    email,
    role,
    workspaceName: inviter.workspace.name,
    inviterName: inviter.user.name,
    isFromInviter: inviter.user.isInviter,
    makesAccount: bringsInPeople(services, inviter.user),
  };
}

/** Null unless it can still be accepted. */
export function findInvitation(services: Services, token: string): Promise<OpenInvitation | null> {
  return services.database.asServer((db) => lookUpInvitation(services, db, token));
}

/** Refuses unless it is open, and for this address. */
export async function requireInvitation(
  services: Services,
  db: Transaction,
  token: string,
  email: string,
): Promise<OpenInvitation> {
  const invitation = await lookUpInvitation(services, db, token);
  if (!invitation) throw new Refusal("not_found", DEAD_INVITATION);
  if (invitation.email !== email) {
    throw new Refusal("refused", `This invitation is for ${invitation.email}. Use that address, or ask for another.`);
  }
  return invitation;
}

export interface Invitee {
  userId: string;
  name: string;
  email: string;
}

/**
 * Uses the invitation up and makes the person a member, in a transaction of `asServer`, such as the one that makes
 * their account. Gives the workspace's id. Call `announceMembership` once that transaction has committed.
 */
export async function acceptInvitation(
  services: Services,
  db: Transaction,
  token: string,
  { userId, name, email }: Invitee,
): Promise<string> {
  const invitation = await requireInvitation(services, db, token, email);
  const { id, workspaceId, role } = invitation;
  // Keeps the count below true, and waits for a deletion of the account, which locks in this order too.
  await lockAccount(db, userId);
  await holdWorkspace(db, workspaceId, "shared");
  const { count } = await db.invitation.deleteMany({ where: { id } });
  if (count === 0) throw new Refusal("not_found", DEAD_INVITATION);
  const joined = await db.membership.createMany({ data: { workspaceId, userId, role }, skipDuplicates: true });
  if (joined.count === 0) return workspaceId;
  if ((await db.membership.count({ where: { userId } })) > TEAM_LIMITS.memberships) {
    throw new Refusal("refused", `You are in ${TEAM_LIMITS.memberships} workspaces. Leave or delete one first.`);
  }
  await enterWorkspace(db, userId, workspaceId);
  await takeAwaitingTasks({ db, workspaceId }, { userId, email });
  const actor = { kind: "operator", userId, name } as const;
  const entry = `joined as ${aRole(role)}, invited by ${invitation.inviterName}`;
  await logActivity({ db, workspaceId, actor, now: services.now() }, entry);
  return workspaceId;
}

/** Tells the workspace's pages and the person's own that they have joined or gone. */
export function announceMembership(services: Services, workspaceId: string, userId: string): void {
  publishChange(services, { kind: "workspace", workspaceId });
  publishChange(services, { kind: "account", userId });
  publishToMembers(services, workspaceId, "members");
}

export const invitationToken = z.object({ token: text(LIMITS.name) });

export type ShownInvitation = Omit<OpenInvitation, "id" | "workspaceId" | "isFromInviter">;

/** Looking does not use it up. */
export async function readInvitation(
  services: Services,
  { token }: z.output<typeof invitationToken>,
): Promise<ShownInvitation> {
  const invitation = await findInvitation(services, token);
  if (!invitation) throw new Refusal("not_found", DEAD_INVITATION);
  const { workspaceName, inviterName, email, role, makesAccount } = invitation;
  return { workspaceName, inviterName, email, role, makesAccount };
}

/** For someone who is signed in. Gives the workspace's id. */
export async function joinWorkspace(ctx: AccountContext, { token }: z.output<typeof invitationToken>): Promise<string> {
  const { services } = ctx;
  const person = requireActor(ctx.actor, "person");
  const workspaceId = await services.database.asServer(async (db) => {
    // The address that they sign in with may be unconfirmed, and so someone else's.
    const { email } = await db.user.findUniqueOrThrow({ where: { id: person.userId } });
    return acceptInvitation(services, db, token, { ...person, email });
  });
  announceMembership(services, workspaceId, person.userId);
  return workspaceId;
}
