/** The operator shuts a person out, and lets them back in. Their work, memberships and pairings stay. */
import { withServerScope } from "@handback/db/workspace-scope";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount } from "../context.ts";
import { announce, TOPICS } from "../topics.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { logSecurity } from "./security-log.ts";
import { endSignIns } from "./sign-ins.ts";

/** What `TOPICS.link` carries when the computer's account is disabled. */
export const ACCOUNT_DISABLED = "disabled";

/** Ends all that lets someone in as this person, or on their word. */
async function revokeAll(tx: AccountWork): Promise<void> {
  const { db, services } = tx;
  const { userId } = tx.actor;
  await endSignIns(tx, {}, "The server's operator disabled your account.");
  await db.oauthCode.deleteMany();
  const tokens = await db.query<{ id: string }>`DELETE FROM agent_tokens WHERE user_id = ${userId}::uuid RETURNING id`;
  for (const { id } of tokens) tx.afterCommit(() => announce(services, TOPICS.agentToken(id)));
  await db.pairingCode.deleteMany();
  await db.mailedLink.deleteMany();
  await withServerScope(db, () => db.invitation.deleteMany({ where: { inviterId: userId } }));
  // Teammates' pages show the invitations, and whether the computers are online.
  for (const { id: workspaceId } of await listWorkspaces(tx)) tx.emit({ kind: "workspace", workspaceId });
}

/** A gateway that misses the announcement drops the link at its next sweep, since the link no longer counts. */
async function cutLinks({ db, services, now, afterCommit }: AccountWork): Promise<void> {
  const online = await db.computer.updateManyAndReturn({
    where: { connectionId: { not: null } },
    data: { gatewayId: null, connectionId: null, lastSeenAt: now },
  });
  await db.prompt.deleteMany();
  for (const { id } of online) afterCommit(() => announce(services, TOPICS.link(id), ACCOUNT_DISABLED));
}

/** Doing it again changes nothing. */
export function setDisabled(ctx: AccountContext, isDisabled: boolean): Promise<void> {
  const { userId } = requireActor(ctx.actor, "operator");
  return changeAccount(ctx, async (tx) => {
    const { count } = await tx.db.user.updateMany({
      where: { id: userId, disabledAt: isDisabled ? null : { not: null } },
      data: { disabledAt: isDisabled ? tx.now : null },
    });
    if (count === 0) return;
    // Enabling does this too, for a token or code that was being made just as the account was disabled.
    await revokeAll(tx);
    if (isDisabled) await cutLinks(tx);
    const entry = isDisabled ? "disabled your account, which ended your sign-ins and tokens" : "enabled your account";
    await logSecurity(tx, "sign_in", `The operator ${entry}.`);
  });
}
