import { withServerScope } from "@handback/db/workspace-scope";
import { Refusal } from "@handback/protocol/refusal";
import { requireFreshFactor } from "../accounts/fresh-code.ts";
import { addNotice } from "../accounts/notices.ts";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { atLength, type Context, reshapeWorkspace, type Work } from "../context.ts";
import type { Services } from "../services.ts";
import { listMembers } from "./list-members.ts";
import { findSharedWorkspace } from "./list-workspaces.ts";
import type { WorkspaceName } from "./manage-workspace.ts";
import { releaseMember } from "./release.ts";
import { requireRight } from "./roles.ts";

/** Deletes its rows. The caller is in `reshapeWorkspace`, and calls `eraseImages` once that has committed. */
export async function eraseWorkspace(tx: Work): Promise<void> {
  const { db, workspaceId } = tx;
  for (const { userId } of await listMembers(tx)) await releaseMember(tx, userId, "The workspace was deleted.");
  // Tasks go before memberships, whose going would otherwise update the assigned ones in the middle of the cascade.
  await db.project.deleteMany({ where: { workspaceId } });
  await db.workspace.delete({ where: { id: workspaceId } });
}

/** Nothing can read the files once their rows have gone, so a failure here is the operator's to hear of. */
export async function eraseImages({ files, log }: Services, workspaceId: string): Promise<void> {
  await files
    .removeWorkspace(workspaceId)
    .catch((error) => log.error({ err: error, workspaceId }, "could not remove a deleted workspace's images"));
}

function deleteRows(ctx: Context, typed: WorkspaceName): Promise<void> {
  return reshapeWorkspace(ctx, async (tx) => {
    const { db, now } = tx;
    requireRight(tx, "delete");
    const { name } = await findSharedWorkspace(tx, "Your personal workspace goes only when your account does.");
    if (typed.name.normalize().toLowerCase() !== name.normalize().toLowerCase()) {
      throw new Refusal("invalid_input", `That is not this workspace's name. Type ${name} to delete it.`);
    }
    await requireFreshFactor(tx);
    const entry = `${tx.actor.name} deleted the workspace ${name}, which ended your tokens and connected agents there.`;
    const members = await listMembers(tx);
    await withServerScope(db, async () => {
      for (const { userId } of members) {
        await logSecurity({ db, actor: { userId }, now }, "token", entry);
        if (userId !== tx.actor.userId) await addNotice(db, { userId, text: entry, at: now });
      }
    });
    await eraseWorkspace(tx);
  });
}

/** `name` is the workspace's, typed to confirm. */
export async function deleteWorkspace(ctx: Context, typed: WorkspaceName): Promise<void> {
  requireActor(ctx.actor, "person");
  const { services, workspaceId } = ctx;
  await atLength(ctx, "change", (tx) => deleteRows({ ...tx, workspaceId }, typed));
  await eraseImages(services, workspaceId);
}
