/** Images in a session, and so in its report. A relay's image has its place there before it has its file. */
import { hash } from "node:crypto";
import type { Transaction } from "@handback/db/database";
import type { Image, Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { checkImageCount, type ImageFacts, inspectImage, type NamedImage } from "@handback/protocol/reports/images";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { isId } from "../ids.ts";
import { checkQuota, holdToQuota } from "../quotas.ts";

/** Leaves out the images that are still on their way, or were refused. */
export const HAS_FILE = { bytes: { gt: 0 } } as const;

const WITHOUT_FILE = { type: "", width: 0, height: 0, bytes: 0, digest: "" };

export function describeFile(content: Uint8Array): ImageFacts & { digest: string } {
  return { ...inspectImage(content), digest: hash("sha256", content) };
}

/** What a row says of its file's content. */
export type FileFacts = Pick<Image, "type" | "width" | "height" | "bytes" | "digest">;

export function factsOf({ type, width, height, bytes, digest }: Image): FileFacts {
  return { type, width, height, bytes, digest };
}

/** Adds the row and its file, within the quota. False, with nothing done, if the id is taken. */
export async function storeFile(
  tx: Work,
  row: FileFacts & { id: string; name?: string },
  content: Uint8Array,
): Promise<boolean> {
  const data = { ...row, workspaceId: tx.workspaceId, createdAt: tx.now };
  await shareFilesLock(tx.db, tx.workspaceId);
  const { count } = await tx.db.image.createMany({ data, skipDuplicates: true });
  if (count === 0) return false;
  await checkQuota(tx, "images");
  holdToQuota(tx, "images");
  await tx.services.files.put(data, content);
  return true;
}

/** Keeps a copy under an id that can be used once. */
export async function storeImage(tx: Work, id: string, content: Uint8Array): Promise<ImageFacts> {
  const facts = describeFile(content);
  if (await storeFile(tx, { ...facts, id }, content)) return facts;
  throw new Refusal("conflict", "That upload URL has been used.", { hint: "Call attach_image for another." });
}

/** The images that a relay has named for the paths in a call, in their order. */
export function checkNamed(tx: Work, named: readonly NamedImage[], paths: number): readonly NamedImage[] {
  if (paths === 0) return [];
  if (tx.actor.kind === "hosted") {
    throw new Refusal("invalid_input", "Handback cannot read your files.", {
      hint: "Call attach_image with no `path` for a line to upload with.",
    });
  }
  if (named.length !== paths) throw new Refusal("not_found", "An image did not reach the server. Attach it again.");
  return named;
}

/** How many the session has, if it has room for this many more. */
export async function checkRoom(tx: Work, session: Session, more: number): Promise<number> {
  const held = await tx.db.image.count({ where: { sessionId: session.id } });
  checkImageCount(held + more);
  return held;
}

/** An image that is not stored yet gets a row without a file. The caller holds the task's lock. */
export async function addImages(
  tx: Work,
  session: Session,
  images: readonly { id: string; caption?: string | undefined }[],
  reportId: string | null,
): Promise<void> {
  const held = await checkRoom(tx, session, images.length);
  for (const [index, { id, caption }] of images.entries()) {
    const row = { ...WITHOUT_FILE, workspaceId: tx.workspaceId, id, createdAt: tx.now };
    await tx.db.image.createMany({ data: row, skipDuplicates: true });
    const { count } = await tx.db.image.updateMany({
      where: { id, sessionId: null, name: null },
      data: { sessionId: session.id, reportId, caption, position: held + index },
    });
    if (count === 0) throw new Refusal("conflict", "That image is attached already.");
  }
}

/** An image or an attachment whose file has arrived. */
export type StoredImage = Image;

export async function findStored(ctx: Context, id: string): Promise<StoredImage> {
  const image = await readWorkspace(
    ctx,
    async ({ db }) => isId(id) && db.image.findFirst({ where: { id, ...HAS_FILE } }),
  );
  if (!image) throw new Refusal("not_found", "There is no such image.");
  return image;
}

/** Those of these files that no row and no deletion has. It is one statement, since a file can pass from one to the other. */
export async function findOrphans(db: Transaction, ids: readonly string[]): Promise<string[]> {
  const rows = await db.query<{ id: string }>`
    SELECT unnest(${ids}::uuid[]) AS id
    EXCEPT SELECT id FROM images WHERE id = ANY(${ids}::uuid[]) AND bytes > 0
    EXCEPT SELECT unnest(file_ids) FROM deletions`;
  return rows.map(({ id }) => id);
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
