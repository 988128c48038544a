/** Images: stored first, then attached to a session and so to its report. */
import { hash } from "node:crypto";
import type { Readable } from "node:stream";
import type { Transaction } from "@handback/db/database";
import type { Image, Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { checkImageCount, type ImageFacts, inspectImage } from "@handback/protocol/reports/images";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { isId } from "../ids.ts";
import { checkQuota, holdToQuota } from "../quotas.ts";

export function factsOf({ type, width, height, bytes }: Image): ImageFacts {
  return { type: type as ImageFacts["type"], width, height, bytes };
}

/** Keeps a copy under an id that can be used once. */
export async function storeImage(tx: Work, id: string, content: Uint8Array): Promise<void> {
  const key = { workspaceId: tx.workspaceId, id };
  const data = { ...key, ...inspectImage(content), digest: hash("sha256", content), createdAt: tx.now };
  await shareFilesLock(tx.db, tx.workspaceId);
  const { count } = await tx.db.image.createMany({ data, skipDuplicates: true });
  if (count === 0)
    throw new Refusal("conflict", "That upload URL has been used.", { hint: "Call attach_image for another." });
  await checkQuota(tx, "images");
  holdToQuota(tx, "images");
  await tx.services.files.put(key, content);
}

/** The uploads that a call names, in its order. Each must be stored and not attached yet. */
export async function findUploads(tx: Work, ids: readonly string[], expected: number): Promise<Image[]> {
  if (expected === 0) return [];
  if (tx.actor.kind === "hosted") {
    throw new Refusal("invalid_input", "Handback cannot read your files.", {
      hint: "Call attach_image with no `path` for a line to upload with.",
    });
  }
  const rows = await tx.db.image.findMany({ where: { id: { in: [...ids] }, sessionId: null } });
  if (rows.length !== expected) throw new Refusal("not_found", "An image did not reach the server. Attach it again.");
  return rows.sort((one, other) => ids.indexOf(one.id) - ids.indexOf(other.id));
}

/** How many the session has, if it has room for this many more. */
export async function checkRoom(tx: Work, session: Session, more: number): Promise<number> {
  const held = await tx.db.image.count({ where: { sessionId: session.id } });
  checkImageCount(held + more);
  return held;
}

/** The caller holds the task's lock. */
export async function addImages(
  tx: Work,
  session: Session,
  images: readonly { id: string; caption?: string | undefined }[],
  reportId: string | null,
): Promise<void> {
  const held = await checkRoom(tx, session, images.length);
  for (const [index, { id, caption }] of images.entries()) {
    await tx.db.image.updateMany({
      where: { id },
      data: { sessionId: session.id, reportId, caption, position: held + index },
    });
  }
}

export async function readImage(ctx: Context, id: string): Promise<ImageFacts & { content: Readable }> {
  requireActor(ctx.actor, "person");
  const image = await readWorkspace(ctx, async ({ db }) => isId(id) && db.image.findFirst({ where: { id } }));
  if (!image) throw new Refusal("not_found", "There is no such image.");
  return { ...factsOf(image), content: await ctx.services.files.read(image) };
}

/** The lock that keeps pruning from taking a file for an orphan while its row is about to be committed. */
const nameFor = (workspaceId: string): string => `files ${workspaceId}`;

/** For storing a file. Held until the transaction ends. */
export async function shareFilesLock(db: Transaction, workspaceId: string): Promise<void> {
  await db.execute`SELECT pg_advisory_xact_lock_shared(hashtextextended(${nameFor(workspaceId)}, 0))`;
}

/** For pruning. False, without waiting, while a file is being stored. */
export async function tryFilesLock(db: Transaction, workspaceId: string): Promise<boolean> {
  const [lock] = await db.query<{ held: boolean }>`
    SELECT pg_try_advisory_xact_lock(hashtextextended(${nameFor(workspaceId)}, 0)) AS held`;
  return lock?.held === true;
}
