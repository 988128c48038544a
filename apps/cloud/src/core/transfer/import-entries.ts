/** Stores an archive's rows and images in a new workspace, one file at a time. */

import { hash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { commaList, identifier } from "@handback/db/statement";
import { parseInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal } from "@handback/protocol/refusal";
import { QUOTA_SETTINGS, type QuotaKind } from "../../platform/config/operating.ts";
import type { Entry } from "../../platform/files/archive.ts";
import { describeAttached } from "../attachments/store-attachment.ts";
import type { Work } from "../context.ts";
import { checkQuota } from "../quotas.ts";
import { describeFile, factsOf } from "../reports/images.ts";
import { badArchive } from "./check-import.ts";
import { type ArchivedTable, archivedTables, IMAGES_FOLDER, LAST_FILE } from "./format.ts";

/** A report comes in one message, and its list of changes in another. */
const LINE_BYTES = 2 * LIMITS.messageBytes;
/** Bounds one statement, and how long parsing holds up other requests. */
const BATCH_ROWS = 500;
/** Postgres's codes for a reference to no row, and for a broken check. */
const BROKEN_RULE = /\b(23503|23514)\b/;

/** An archive cannot choose an id. The first 8 digits stay, since histories name sessions by them. */
function renewIds(): (id: string) => string {
  const salt = randomUUID();
  return (id) => {
    const fresh = hash("sha256", salt + id);
    return `${id.slice(0, 8)}-${fresh.slice(0, 4)}-4${fresh.slice(4, 7)}-8${fresh.slice(7, 10)}-${fresh.slice(10, 22)}`;
  };
}

/** `place` says where in the archive a refusal comes from. */
export function readAt<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof SyntaxError) throw badArchive(`${place} is not JSON.`);
    throw isRefusal(error) ? badArchive(`${place}: ${error.message}`) : error;
  }
}

async function insert(tx: Work, name: string, rows: object[]): Promise<void> {
  const columns = commaList(Object.keys(rows[0] ?? {}).map(identifier));
  const added = await tx.db.execute`
    INSERT INTO ${identifier(name)} (${columns})
    SELECT ${columns} FROM json_populate_recordset(NULL::${identifier(name)}, ${JSON.stringify(rows)}::json)
    ON CONFLICT DO NOTHING`.catch((error: Error) => {
    throw BROKEN_RULE.test(error.message) ? badArchive(`A row of ${name} names something that it cannot.`) : error;
  });
  if (added < rows.length) throw badArchive(`Two rows of ${name} clash.`);
}

async function storeRows(tx: Work, name: string, table: ArchivedTable, { name: file, content }: Entry): Promise<void> {
  let batch: object[] = [];
  let number = 0;
  for (const [line] of content.toString().matchAll(/[^\r\n]+/g)) {
    const place = `Row ${++number} of ${file}`;
    if (line.length > LINE_BYTES) throw badArchive(`${place} is too long.`);
    const row = readAt(place, () => parseInput(table.row, JSON.parse(line.trim())));
    batch.push({ ...(table.adapt?.(row) ?? row), workspace_id: tx.workspaceId });
    if (batch.length < BATCH_ROWS) continue;
    await insert(tx, name, batch);
    batch = [];
  }
  if (batch.length > 0) await insert(tx, name, batch);
}

/** Gives false for an empty file, which stands for one that its server had lost. */
async function storeFile(tx: Work, id: string, { name, content }: Entry): Promise<boolean> {
  const key = { workspaceId: tx.workspaceId, id };
  const image = await tx.db.image.findUnique({ where: { workspaceId_id: key } });
  if (!image) throw badArchive(`No row of images is for ${name}.`);
  if (content.length === 0) return false;
  const facts = readAt(name, () => (image.name === null ? describeFile : describeAttached)(content));
  if (!isDeepStrictEqual(facts, factsOf(image))) {
    throw badArchive(`${name} is not the image that its row describes.`);
  }
  await tx.services.files.put(key, content);
  return true;
}

async function checkQuotas(tx: Work): Promise<void> {
  for (const kind of Object.keys(QUOTA_SETTINGS)) await checkQuota(tx, kind as QuotaKind);
}

/** Takes every file after the first. */
export async function importEntries(tx: Work, entries: AsyncIterable<Entry>): Promise<void> {
  const renew = renewIds();
  const tables = new Map(Object.entries(archivedTables(tx.now, renew)));
  const files = new Set<string>();
  const lost: string[] = [];
  let bytes = 0;
  let checkedAt = 0;
  let hasEnded = false;

  for await (const entry of entries) {
    const [, folder = "", file = ""] = /^(\w{1,40})\/([\w.-]{1,40})$/.exec(entry.name) ?? [];
    const table = tables.get(folder);
    const id = renew(file.toLowerCase());
    if (hasEnded) throw badArchive(`It goes on after ${LAST_FILE}.`);
    if (entry.name === LAST_FILE) hasEnded = true;
    else if (table && files.size === 0) {
      await storeRows(tx, folder, table, entry);
      bytes += entry.content.length;
      // A check reads an entry for every row so far, so there is one each time that the rows have doubled.
      if (bytes < 2 * checkedAt) continue;
      checkedAt = bytes;
      await checkQuotas(tx);
    } else if (folder === IMAGES_FOLDER && /^[\da-f]{8}-/i.test(file) && !files.has(id)) {
      if (files.size === 0) await checkQuotas(tx);
      files.add(id);
      if (!(await storeFile(tx, id, entry))) lost.push(id);
    } else throw badArchive(`It has a file that does not belong there: ${JSON.stringify(entry.name.slice(0, 80))}.`);
  }

  if (!hasEnded) throw badArchive("It is cut short.");
  if (files.size < (await tx.db.image.count())) throw badArchive("An image has no file.");
  for (const id of lost) await tx.db.image.deleteMany({ where: { id } });
  await checkQuotas(tx);
}
