// What every store of images' bytes offers.
import type { Readable } from "node:stream";

/** Both are UUIDs. */
export interface FileKey {
  workspaceId: string;
  id: string;
}

export interface StoredFile extends FileKey {
  bytes: number;
  storedAt: Date;
}

export interface FileStore {
  /** Resolves once the bytes would survive a crash. */
  put(key: FileKey, content: Uint8Array): Promise<void>;
  /** Rejects with `MissingFile` if there is none. */
  read(key: FileKey): Promise<Readable>;
  /** A file that is not there is no error. */
  remove(key: FileKey): Promise<void>;
  /** One workspace's files, or everyone's. They may be removed while they are listed. */
  list(workspaceId?: string): AsyncIterable<StoredFile>;
  removeWorkspace(workspaceId: string): Promise<void>;
  /** Rejects while the store is out of reach. */
  check(): Promise<void>;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isFileKey({ workspaceId, id }: FileKey): boolean {
  return UUID.test(workspaceId) && UUID.test(id);
}

/** In lower case, as Postgres gives ids back. Nothing but an id becomes part of a path. */
export function segmentOf(id: string): string {
  if (!UUID.test(id)) throw new TypeError("A stored file is named by UUIDs.");
  return id.toLowerCase();
}

export function nameOf({ workspaceId, id }: FileKey): string {
  return `${segmentOf(workspaceId)}/${segmentOf(id)}`;
}

export class MissingFile extends Error {
  override readonly name = "MissingFile";

  constructor(key: FileKey) {
    super(`The file store has no ${nameOf(key)}.`);
  }
}
