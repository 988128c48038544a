/** Makes a new workspace from an archive, which may come from anyone. All of it arrives, or none. */
import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { parseInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { z } from "zod";
import { type Entry, PastBounds, readArchive } from "../../platform/files/archive.ts";
import { makeCloudFolder } from "../../platform/home/cloud-folder.ts";
import { requireActor } from "../actor.ts";
import { type AccountContext, atLength, changeWorkspace, type Work } from "../context.ts";
import { repeatable } from "../repeatable.ts";
import type { Services } from "../services.ts";
import { closeImportedSessions } from "../tasks/task-status.ts";
import { indexAllWords } from "../tasks/word-index.ts";
import { logActivity } from "../workspaces/activity.ts";
import { takeAwaitingTasks } from "../workspaces/awaited-assignees.ts";
import { eraseImages } from "../workspaces/delete-workspace.ts";
import {
  createWorkspace,
  findOwnWorkspace,
  type WorkspaceName,
  workspaceName,
} from "../workspaces/manage-workspace.ts";
import { badArchive, checkImport } from "./check-import.ts";
import { FIRST_FILE, FORMAT, FORMAT_VERSION } from "./format.ts";
import { importEntries, readAt } from "./import-entries.ts";
import { withinTransferLimit } from "./transfer-limit.ts";

/** JSON and tar add to what the quotas count. */
const PACKING_FACTOR = 2;
const FIRST_FILE_BYTES = 4096;
const NO_EXPORT = "It is damaged, or is not a workspace that Handback exported.";

/** Without a name it keeps the one that it had. */
export const importChoice = workspaceName.partial();
const heading = z.object({ format: z.literal(FORMAT), version: z.int() });

function largestArchive({ config: { quotas } }: Services): number {
  return PACKING_FACTOR * (quotas.text + quotas.images);
}

export function checkArchiveSize(services: Services, bytes: number): void {
  if (bytes > largestArchive(services)) throw badArchive("It is larger than a workspace may be here.");
}

/** A slow sender must hold no transaction. The file has no name, so it goes with its handle or its process. */
async function withUpload<Result>(
  services: Services,
  upload: AsyncIterable<Buffer>,
  use: (file: FileHandle, digest: string) => Promise<Result>,
): Promise<Result> {
  const path = join(await makeCloudFolder(services.config.home), `import-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  try {
    await rm(path);
    const hash = createHash("sha256");
    let bytes = 0;
    for await (const chunk of upload) {
      bytes += chunk.length;
      checkArchiveSize(services, bytes);
      hash.update(chunk);
      await file.appendFile(chunk);
    }
    return await use(file, hash.digest("hex"));
  } finally {
    await file.close();
  }
}

async function* entriesIn(services: Services, file: FileHandle): AsyncGenerator<Entry, void> {
  const bounds = { entryBytes: LIMITS.imageBytes, totalBytes: largestArchive(services) };
  try {
    yield* readArchive(file.createReadStream({ start: 0 }), bounds);
  } catch (error) {
    throw badArchive(error instanceof PastBounds ? error.message : NO_EXPORT);
  }
}

function readName(first: Entry | undefined): string {
  if (first?.name !== FIRST_FILE || first.content.length > FIRST_FILE_BYTES) throw badArchive(NO_EXPORT);
  const json: unknown = readAt(FIRST_FILE, () => JSON.parse(first.content.toString().trim()));
  const { version } = readAt(FIRST_FILE, () => parseInput(heading, json));
  if (version > FORMAT_VERSION) throw badArchive("It is from a newer Handback. Ask the operator to upgrade this one.");
  return readAt(FIRST_FILE, () => parseInput(workspaceName, json)).name;
}

async function fillWorkspace(tx: Work, entries: AsyncIterable<Entry>): Promise<void> {
  // The statistics know nothing of these rows, and would have each look-up read a table that was small before.
  // Forbidding a plan inflates costs, past where Postgres would compile each query.
  await tx.db.execute`SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
  // Its activity begins with the archive's.
  await tx.db.workspaceEvent.deleteMany({ where: { workspaceId: tx.workspaceId } });
  try {
    await importEntries(tx, entries);
    await checkImport(tx);
    await takeAwaitingTasks(tx, requireActor(tx.actor, "person"));
    await indexAllWords(tx);
    // No agent works for this server, so their tasks are freed.
    await closeImportedSessions(tx, "It was at work when its workspace was exported.");
    await logActivity(tx, "imported the workspace");
  } catch (error) {
    await eraseImages(tx.services, tx.workspaceId);
    throw error;
  }
}

/** Gives the workspace's id. The actor is its owner, and its only member. */
export function importWorkspace(
  ctx: AccountContext,
  choice: z.output<typeof importChoice>,
  upload: AsyncIterable<Buffer>,
): Promise<string> {
  async function importFile(file: FileHandle, digest: string): Promise<string> {
    const entries = entriesIn(ctx.services, file);
    try {
      const name = readName((await entries.next()).value ?? undefined);
      const importOnce = repeatable({
        name: `import ${digest}`,
        async create(tx: AccountContext, named: WorkspaceName) {
          const workspaceId = await createWorkspace(tx, named);
          await changeWorkspace({ ...tx, workspaceId }, (inside) => fillWorkspace(inside, entries));
          return workspaceId;
        },
        remember: (id) => id,
        find: findOwnWorkspace,
      });
      return await atLength(ctx, "change", (tx) => importOnce(tx, { name: choice.name ?? name }));
    } finally {
      await entries.return();
    }
  }
  return withinTransferLimit(ctx, () => withUpload(ctx.services, upload, importFile));
}
