/** Takes a file from a person. It is pruned after a day unless a task claims it. */
import { hash } from "node:crypto";
import { type Attachment, attachment } from "@handback/protocol/attachments/attachment";
import { isPicture, mediaTypeOr, whyNotAttached } from "@handback/protocol/attachments/rules";
import { Refusal } from "@handback/protocol/refusal";
import { findImageFacts } from "@handback/protocol/reports/images";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, readWorkspace } from "../context.ts";
import { type FileFacts, storeFile } from "../reports/images.ts";

/** The sender chooses the id, so sending the same file again stores nothing twice. */
export const sentFile = attachment.pick({ id: true, name: true }).extend({ type: z.string().optional() });
export type SentFile = z.output<typeof sentFile>;

/** A file that is no image has no type, width or height in its row. */
export function describeAttached(content: Uint8Array): FileFacts {
  const facts = findImageFacts(content) ?? { type: "", width: 0, height: 0 };
  return { ...facts, bytes: content.length, digest: hash("sha256", content) };
}

function checkSize(name: string, size: number): void {
  const problem = whyNotAttached({ name, size }, 0);
  if (problem) throw new Refusal("invalid_input", problem);
}

/** To be called before any of the body is read. A sender need not say its size ahead. */
export async function checkMayAttach(ctx: Context, { name }: SentFile, size: number | undefined): Promise<void> {
  requireActor(ctx.actor, "person");
  await readWorkspace(ctx, async () => size === undefined || checkSize(name, size));
}

export function storeAttachment(ctx: Context, sent: SentFile, content: Uint8Array): Promise<Attachment> {
  requireActor(ctx.actor, "person");
  const { name } = sent;
  const id = sent.id.toLowerCase();
  checkSize(name, content.length);
  const facts = describeAttached(content);
  // Only its content makes a file a picture.
  const type = facts.type ? `image/${facts.type}` : mediaTypeOr(isPicture(sent.type) ? undefined : sent.type);
  return changeWorkspace(ctx, async (tx) => {
    // No page shows the file yet, so none has to render again.
    tx.emit({ kind: "upload", workspaceId: tx.workspaceId });
    const isStored =
      (await storeFile(tx, { ...facts, id, name }, content)) ||
      (await tx.db.image.count({ where: { id, name, digest: facts.digest } })) > 0;
    if (!isStored) throw new Refusal("conflict", "Another file has that id. Attach this one again.");
    return { id, name, type, size: facts.bytes, sha256: facts.digest };
  });
}
