/** Deletes uploads that no call ever named, attachments that no task has, and files whose row is gone or was never committed. */
import { enterWorkspace } from "@handback/db/workspace-scope";
import { findOrphans, tryFilesLock } from "../reports/images.ts";
import type { Services } from "../services.ts";
import { DAY } from "./retention.ts";

/** A relay that names an upload later than this sends it again, and so does a person whose draft is older. */
export const UNCLAIMED_MILLISECONDS = DAY;
/** Few enough to remove, one by one, within a transaction's time. */
const BATCH_FILES = 100;

async function pruneBatch(services: Services, workspaceId: string, ids: string[], cutoff: Date): Promise<void> {
  const { database, files } = services;
  const member = await database.asServer((db) => db.membership.findFirst({ where: { workspaceId } }));
  // A server that was given the wrong database knows no workspace, and must not empty the store.
  if (!member) return;
  const removed = await database.asNobody(async (db) => {
    if (!(await enterWorkspace(db, member.userId, workspaceId))) return 0;
    if (!(await tryFilesLock(db, workspaceId))) return 0;
    const where = { id: { in: ids } };
    await db.image.deleteMany({ where: { ...where, sessionId: null, taskId: null, createdAt: { lt: cutoff } } });
    const orphans = await findOrphans(db, ids);
    for (const id of orphans) await files.remove({ workspaceId, id });
    return orphans.length;
  });
  services.metrics.pruned.inc({ table: "images" }, removed);
}

export async function pruneUploads(services: Services): Promise<void> {
  const cutoff = new Date(services.now().getTime() - UNCLAIMED_MILLISECONDS);
  let batch = { workspaceId: "", ids: [] as string[] };
  for await (const { workspaceId, id, storedAt } of services.files.list()) {
    if (services.stopping.signal.aborted) return;
    if (storedAt >= cutoff) continue;
    if (workspaceId !== batch.workspaceId || batch.ids.length === BATCH_FILES) {
      if (batch.ids.length > 0) await pruneBatch(services, batch.workspaceId, batch.ids, cutoff);
      batch = { workspaceId, ids: [] };
    }
    batch.ids.push(id);
  }
  if (batch.ids.length > 0) await pruneBatch(services, batch.workspaceId, batch.ids, cutoff);
}
