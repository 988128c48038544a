/** Writes a workspace as an archive: its rows from one snapshot, and then its images. */

import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { commaList, identifier, sql } from "@handback/db/statement";
import { type AddEntry, inParts, jsonEntry, writeArchive } from "../../platform/files/archive.ts";
import { MissingFile } from "../../platform/files/file-store.ts";
import { atLength, type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { HAS_FILE } from "../reports/images.ts";
import { logActivity } from "../workspaces/activity.ts";
import { requireRight } from "../workspaces/roles.ts";
import {
  type ArchivedTable,
  archivedTables,
  FIRST_FILE,
  FORMAT,
  FORMAT_VERSION,
  IMAGES_FOLDER,
  LAST_FILE,
} from "./format.ts";
import { withinTransferLimit } from "./transfer-limit.ts";

/** One row can be megabytes. */
const FETCH_SOME = sql`FETCH 50`;

async function* linesOf({ db }: Work, name: string, table: ArchivedTable): AsyncGenerator<Buffer> {
  const { row, order, where = sql`true`, instead = {} } = table;
  const columns = Object.keys(row.shape).map((key) => sql`${instead[key] ?? identifier(key)} AS ${identifier(key)}`);
  const cursor = identifier(`each_of_${name}`);
  await db.execute`
    DECLARE ${cursor} CURSOR FOR
    SELECT (SELECT to_json(exported)::text FROM (SELECT ${commaList(columns)}) exported) AS line
    FROM ${identifier(name)} WHERE ${where} ORDER BY ${order}`;
  for (;;) {
    const rows = await db.query<{ line: string }>`${FETCH_SOME} FROM ${cursor}`;
    if (rows.length === 0) return;
    for (const { line } of rows) yield Buffer.from(`${line}\n`);
  }
}

/** Gives the ids of the images, whose files are read after the snapshot is let go. */
function addRows(ctx: Context, add: AddEntry): Promise<string[]> {
  return atLength(ctx, "snapshot", (open) =>
    readWorkspace({ ...open, workspaceId: ctx.workspaceId }, async (tx) => {
      for (const [name, table] of Object.entries(archivedTables(tx.now))) {
        for await (const part of inParts(name, ".jsonl", linesOf(tx, name, table))) await add(part);
      }
      const where = { OR: [{ sessionId: { not: null } }, { taskId: { not: null } }], ...HAS_FILE };
      return (await tx.db.image.findMany({ where, select: { id: true }, orderBy: { id: "asc" } })).map(({ id }) => id);
    }),
  );
}

/** A file that the server has lost is written empty, so that the rest can still leave. */
async function contentOf({ services, workspaceId }: Context, id: string): Promise<Buffer> {
  try {
    return await buffer(await services.files.read({ workspaceId, id }));
  } catch (error) {
    if (!(error instanceof MissingFile)) throw error;
    services.log.error({ workspaceId, imageId: id }, "an exported image has no file");
    return Buffer.alloc(0);
  }
}

/** `deliver` is called once the actor is known to have the right. */
export function exportWorkspace(
  ctx: Context,
  deliver: (archive: Readable, workspaceName: string) => Promise<void>,
): Promise<void> {
  return withinTransferLimit(ctx, async () => {
    const { name } = await changeWorkspace(ctx, async (tx) => {
      requireRight(tx, "export");
      await logActivity(tx, "exported the workspace");
      return tx.db.workspace.findUniqueOrThrow({ where: { id: tx.workspaceId } });
    });
    const fill = async (add: AddEntry): Promise<void> => {
      await add(jsonEntry(FIRST_FILE, { format: FORMAT, version: FORMAT_VERSION, name }));
      for (const id of await addRows(ctx, add)) {
        await add({ name: `${IMAGES_FOLDER}/${id}`, content: await contentOf(ctx, id) });
      }
      // Someone who was removed meanwhile gets no whole archive.
      await readWorkspace(ctx, async (tx) => requireRight(tx, "export"));
      await add(jsonEntry(LAST_FILE, {}));
    };
    await writeArchive(fill, (archive) => deliver(archive, name));
  });
}
