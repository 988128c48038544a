/** How the outbox is stored. */
import { fact } from "@handback/protocol/link/facts";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFile, StoredFolder } from "../store/stored-file.ts";

const entry = z.object({ sequence: z.int().positive(), at: z.int(), fact });
export type Entry = z.output<typeof entry>;

const rejection = z.object({ entry, reason: z.string() });

/** `used` is the highest sequence number that no entry's file shows any longer. */
const identity = z.object({ id: z.uuid(), used: z.int() });

export function identityFile(paths: Paths): StoredFile<z.output<typeof identity>> {
  return new StoredFile(`${paths.outbox}.json`, { version: 1, schema: identity });
}

export function entryFolder(paths: Paths): StoredFolder<Entry> {
  return new StoredFolder(paths.outbox, { version: 1, schema: entry });
}

export function rejectionFolder(paths: Paths): StoredFolder<z.output<typeof rejection>> {
  return new StoredFolder(paths.rejected, { version: 1, schema: rejection });
}
