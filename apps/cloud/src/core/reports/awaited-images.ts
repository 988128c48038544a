/** The images that a relay has named in a call. Each gets its file later, or a reason why it never will. */
import type { Prisma, Session } from "@handback/db/generated/client";
import type { FactOf } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { IMAGE_REFUSALS } from "@handback/protocol/reports/images";
import { type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { checkQuota, holdToQuota } from "../quotas.ts";
import { sessionChange } from "../sessions/find-session.ts";
import { describeFile, shareFilesLock } from "./images.ts";

const AWAITED = { bytes: 0, refusal: null } as const;

/** The session that waits for this image, if it is one of the actor's own. */
export function findAwaited(tx: Work, id: string): Promise<Session | null> {
  return tx.db.session.findFirst({ where: { userId: tx.actor.userId, images: { some: { id, ...AWAITED } } } });
}

function emitChange(tx: Work, session: Session): void {
  tx.emit({ ...sessionChange(session), kind: "task", workspaceId: tx.workspaceId });
}

/** No row is locked while the file is written, so a slow store holds up nothing else about the task. */
export async function storeAwaited(tx: Work, id: string, content: Uint8Array): Promise<void> {
  const file = describeFile(content);
  await shareFilesLock(tx.db, tx.workspaceId);
  // A second upload of the same image waits here, and then finds that it is awaited no more.
  await tx.db.execute`SELECT pg_advisory_xact_lock(hashtextextended(${`image ${id}`}, 0))`;
  const session = await findAwaited(tx, id);
  if (!session) throw new Refusal("conflict", "That upload URL has been used.");
  await checkQuota(tx, "images", file.bytes);
  holdToQuota(tx, "images");
  await tx.services.files.put({ workspaceId: tx.workspaceId, id }, content);
  await tx.db.image.updateMany({ where: { id, ...AWAITED }, data: file });
  emitChange(tx, session);
}

/** For sessions whose computer can send nothing more. */
export async function giveUpAwaited(tx: Work, session: Prisma.SessionWhereInput, refusal: string): Promise<void> {
  await tx.db.image.updateMany({ where: { session, ...AWAITED }, data: { refusal } });
}

export async function recordImageRefused(
  ctx: Context,
  { imageId: id, reason }: FactOf<"image_refused">,
): Promise<void> {
  const session = await readWorkspace(ctx, (tx) => findAwaited(tx, id));
  if (!session) return;
  await changeWorkspace(ctx, async (tx) => {
    await tx.db.image.updateMany({ where: { id, ...AWAITED }, data: { refusal: IMAGE_REFUSALS[reason] } });
    emitChange(tx, session);
  });
}
