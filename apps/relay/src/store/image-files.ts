/**
 * The relay's copies of images. One lies in `images/` under its id until the server has taken the call that names it.
 * It then moves to `uploads/`, where its name also holds its workspace, so the folder is the whole queue.
 */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Paths } from "./paths.ts";

/** The workspace is left out for the personal one. */
const upload = z.object({ imageId: z.uuid(), workspaceId: z.uuid().optional() });
export type Upload = z.output<typeof upload>;

export function copyPath(paths: Paths, id: string): string {
  return join(paths.images, id);
}

export function removeCopies(paths: Paths, ids: string[]): void {
  for (const id of ids) rmSync(copyPath(paths, id), { force: true });
}

export function uploadPath(paths: Paths, { imageId, workspaceId }: Upload): string {
  return join(paths.uploads, workspaceId ? `${imageId}.${workspaceId}` : imageId);
}

export function listUploads(paths: Paths): Upload[] {
  return (existsSync(paths.uploads) ? readdirSync(paths.uploads) : []).flatMap((name) => {
    const [imageId, workspaceId] = name.split(".");
    return upload.safeParse({ imageId, workspaceId }).data ?? [];
  });
}
