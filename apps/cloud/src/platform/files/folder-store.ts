// Images' bytes in the data folder, as cloud/images/WORKSPACE/ID.
import { open, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makeCloudFolder } from "../home/cloud-folder.ts";
import { type FileStore, isFileKey, MissingFile, nameOf, segmentOf } from "./file-store.ts";

function orNothing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
  return undefined;
}

async function namesIn(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(orNothing)) ?? []).sort();
}

export function imagesFolder(home: string): string {
  return join(home, "cloud", "images");
}

export function openFolderStore(home: string): FileStore {
  const root = imagesFolder(home);
  return {
    async put(key, content) {
      await makeCloudFolder(home, "images", segmentOf(key.workspaceId));
      await writeFile(join(root, nameOf(key)), content, { mode: 0o600, flush: true });
    },

    async read(key) {
      const file = await open(join(root, nameOf(key))).catch(orNothing);
      if (!file) throw new MissingFile(key);
      return file.createReadStream();
    },

    remove: async (key) => rm(join(root, nameOf(key)), { force: true }),

    async *list(only) {
      for (const workspaceId of only === undefined ? await namesIn(root) : [segmentOf(only)]) {
        for (const id of await namesIn(join(root, workspaceId))) {
          const found = isFileKey({ workspaceId, id }) && (await stat(join(root, workspaceId, id)).catch(orNothing));
          if (found) yield { workspaceId, id, bytes: found.size, storedAt: found.mtime };
        }
      }
    },

    removeWorkspace: async (workspaceId) => rm(join(root, segmentOf(workspaceId)), { recursive: true, force: true }),

    // The folder is made by the first image, and is as reachable as the process itself.
    check: async () => {},
  };
}
