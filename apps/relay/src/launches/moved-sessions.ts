/** Keeps sessions with their worktrees when a project's folder has been renamed or moved. */
import { existsSync } from "node:fs";
import type { SessionRecords } from "../sessions/records.ts";
import type { ProjectFolder } from "../store/project-folders.ts";
import type { Repositories } from "../worktrees/repositories.ts";
import type { Setups } from "../worktrees/setups.ts";

type Parts = { records: SessionRecords; repositories: Repositories; setups: Setups };

export async function followMovedSessions(parts: Parts, project: ProjectFolder): Promise<void> {
  const { records, repositories, setups } = parts;
  const lost = records
    .list()
    .filter(({ project: { id }, worktreeId, folder }) => id === project.id && worktreeId && !existsSync(folder));
  if (lost.length === 0) return;
  const roots = [project.folder, ...new Set(lost.flatMap(({ brief }) => project.taskFolders[brief?.key ?? ""] ?? []))];
  for (const root of roots) {
    const folders = await (await repositories.of({ ...project, folder: root })).foldersById();
    const moves = lost.map((record) => ({
      record,
      folder: folders.get(record.worktreeId ?? ""),
      needsSetup: setups.isPending(record.folder),
    }));
    for (const { record, folder, needsSetup } of moves) {
      if (!folder) continue;
      if (needsSetup) setups.markPending(folder);
      records.change(record, { folder });
    }
  }
}
