/** Ties stored files to a task, which keeps them from being pruned. The caller holds the task's lock. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { Refusal } from "@handback/protocol/refusal";
import type { Work } from "../context.ts";

/** False unless the server has exactly that file, and one of these `owners` has it now. Null stands for no task. */
async function claim(tx: Work, taskId: string, file: Attachment, owners: (string | null)[]): Promise<boolean> {
  const { id, name, size: bytes, sha256: digest } = file;
  const where = { id, name, bytes, digest, OR: owners.map((owner) => ({ taskId: owner })) };
  return (await tx.db.image.updateMany({ where, data: { taskId } })).count > 0;
}

function notStored({ name }: Attachment): Refusal {
  return new Refusal("not_found", `The server no longer has ${name}. Remove it here, and attach it again.`);
}

/** For a reply or an answer, whose files stay as long as the task does. A second try may name the same files. */
export async function claimAttachments(tx: Work, taskId: string, files: readonly Attachment[] = []): Promise<void> {
  for (const file of files) if (!(await claim(tx, taskId, file, [null, taskId]))) throw notStored(file);
}

/** For an answer that the agent has had already, which is therefore not refused. Gives the files that are there. */
export async function claimStored(tx: Work, taskId: string, files: readonly Attachment[] = []): Promise<Attachment[]> {
  const claimed: Attachment[] = [];
  for (const file of files) if (await claim(tx, taskId, file, [null, taskId])) claimed.push(file);
  return claimed;
}

/**
 * For the task's own list. It takes no file of a reply's, which removing it from the list would then delete. A removed
 * file stays for another day, so that its removal can be undone.
 */
export async function replaceAttachments(
  tx: Work,
  taskId: string,
  before: readonly Attachment[],
  after: readonly Attachment[],
): Promise<void> {
  const isIn = (files: readonly Attachment[], file: Attachment): boolean =>
    files.some((other) => JSON.stringify(other) === JSON.stringify(file));
  const removed = before.filter((file) => !isIn(after, file)).map(({ id }) => id);
  if (removed.length > 0) {
    await tx.db.image.updateMany({ where: { id: { in: removed }, taskId }, data: { taskId: null, createdAt: tx.now } });
  }
  for (const file of after) if (!isIn(before, file) && !(await claim(tx, taskId, file, [null]))) throw notStored(file);
}
