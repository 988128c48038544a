import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type AccountContext, readAccount, type Work } from "../context.ts";
import type { Role } from "./roles.ts";

export interface WorkspaceView {
  id: string;
  name: string;
  personal: boolean;
  /** The actor's. */
  role: Role;
}

/** The actor's workspaces, the personal one first. The others are in the same order for everyone, so lock in this one. */
export async function listWorkspaces(ctx: AccountContext): Promise<[WorkspaceView, ...WorkspaceView[]]> {
  const { userId } = requireActor(ctx.actor, "person", "computer", "operator");
  const rows = await readAccount(ctx, ({ db }) =>
    db.membership.findMany({
      where: { userId },
      include: { workspace: true },
      orderBy: [{ workspace: { name: "asc" } }, { workspaceId: "asc" }],
    }),
  );
  const views = rows.map(({ role, workspace: { id, name, personalUserId } }) => {
    return { id, name, personal: personalUserId === userId, role };
  });
  const personal = views.find((view) => view.personal);
  if (!personal) throw new Refusal("unauthenticated", "This account has been deleted.");
  return [personal, ...views.filter((view) => !view.personal)];
}

/** Refuses in these words if it is a personal one. */
export async function findSharedWorkspace({ db, workspaceId }: Work, ifPersonal: string): Promise<{ name: string }> {
  const workspace = await db.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  if (workspace.personalUserId) throw new Refusal("refused", ifPersonal);
  return workspace;
}
