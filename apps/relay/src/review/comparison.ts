/** Where a session's work lies, and the repository and branch that it would be merged into. */
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";
import type { Environments } from "../programs/environment.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import type { Paths } from "../store/paths.ts";
import { isWithin, type ProjectFolder, requireProject } from "../store/project-folders.ts";
import type { Environment } from "../worktrees/git.ts";
import type { Origin } from "../worktrees/list.ts";
import type { ProjectWorktrees } from "../worktrees/project-worktrees.ts";
import type { WorktreeParts } from "../worktrees/repositories.ts";
import { findRepository, type Repository } from "../worktrees/repository.ts";
import { reviewRefsOf } from "../worktrees/review-refs.ts";
import { type Checkout, openCheckout } from "./checkout.ts";

export type ComparisonParts = WorktreeParts & { paths: Paths; records: SessionRecords; environments: Environments };

export interface Comparison {
  repository: Repository;
  work: Checkout;
  /** The project's folder, or the task's own. It need not have the base checked out. */
  target: Checkout;
  /** What the task's branch was made from. Without a base, the work is for the branch that `target` has checked out. */
  origin?: Origin;
  /** The user's own. */
  environment: Environment;
  /** The subject of the commit that takes in what is uncommitted. */
  subject: string;
  /** Its name, if it is one of the project's worktrees. */
  worktree: string | null;
  /** What the names of the refs that keep its reviews begin with. Only a session in a worktree has any. */
  reviewRefs?: string;
  /** As in the session's record. */
  startCommit?: string | null | undefined;
}

type Folders = Pick<Comparison, "environment" | "subject" | "worktree" | "startCommit" | "origin"> & {
  folder: string;
  targetFolder: string;
};

async function requireRepository(folder: string, environment: Environment): Promise<Repository> {
  if (!existsSync(folder)) throw new Refusal("not_found", `The folder ${folder} is gone, so there is no diff.`);
  const repository = await findRepository(folder, environment);
  if (repository && isWithin(repository.top, folder)) return repository;
  throw new Refusal("not_found", `${folder} is not in a git repository, so there is no diff.`);
}

export async function openComparison({ folder, targetFolder, ...rest }: Folders): Promise<Comparison> {
  const own = await requireRepository(folder, rest.environment);
  const repository = await requireRepository(targetFolder, rest.environment);
  if (own.common !== repository.common) {
    throw new Refusal(
      "conflict",
      `The session worked in ${folder}, which is not in the repository of ${targetFolder}.`,
    );
  }
  const [work, target] = await Promise.all([openCheckout(own), openCheckout(repository)]);
  return { ...rest, repository, work, target };
}

export function targetFolderOf(project: ProjectFolder, { brief }: SessionRecord): string {
  return (brief && project.taskFolders[brief.key]) ?? project.folder;
}

export function worktreesOfTask(
  parts: ComparisonParts,
  project: ProjectFolder,
  task: Brief,
): Promise<ProjectWorktrees> {
  const own = project.taskFolders[task.key];
  return own ? parts.repositories.ofTaskFolder(project, own, task.id) : parts.repositories.of(project);
}

async function findOrigin(parts: ComparisonParts, project: ProjectFolder, record: SessionRecord): Promise<Origin> {
  const { brief, folder, base } = record;
  if (!brief) return {};
  const origin = await (await worktreesOfTask(parts, project, brief)).originAt(folder);
  return { ...origin, base: origin.base ?? base };
}

export async function findComparison(parts: ComparisonParts, sessionId: string): Promise<Comparison> {
  const record = parts.records.get(sessionId);
  if (!record) throw new Refusal("not_found", "This computer no longer has a record of that session.");
  const { folder, worktree, worktreeId, brief, startCommit } = record;
  const environment = await parts.environments.general();
  const known = { folder, environment, subject: brief ? `${brief.key}: ${brief.title}` : `Work in ${worktree}` };
  if (!worktree) return openComparison({ ...known, targetFolder: folder, worktree: null, startCommit });
  // The worktree also seems to be gone when the project's folder has been renamed.
  const project = requireProject(parts, record.project);
  if (!worktreeId || worktreeId !== (await parts.repositories.worktreeIdAt(folder))) {
    throw new Refusal("not_found", `The worktree ${worktree} has been removed, so there is no diff to show.`);
  }
  const targetFolder = targetFolderOf(project, record);
  const [opened, origin] = await Promise.all([
    openComparison({ ...known, targetFolder, worktree }),
    findOrigin(parts, project, record),
  ]);
  const comparison = { ...opened, origin, reviewRefs: reviewRefsOf(worktreeId, sessionId) };
  const projects =
    targetFolder === project.folder ? comparison.repository : await findRepository(project.folder, environment);
  return projects?.common === comparison.repository.common ? comparison : { ...comparison, worktree: null };
}

export function isInPlace({ work, target }: Comparison): boolean {
  return work.top === target.top;
}

export async function makeScratch(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return mkdtemp(join(parent, "review-"));
}

export function removeScratch(scratch: string): Promise<void> {
  return rm(scratch, { recursive: true, force: true, maxRetries: 3 });
}

export async function withScratch<Value>(parent: string, use: (scratch: string) => Promise<Value>): Promise<Value> {
  const scratch = await makeScratch(parent);
  try {
    return await use(scratch);
  } finally {
    await removeScratch(scratch);
  }
}

/** For only looking: whatever objects git makes go to the scratch folder, and the repository gains none. */
export async function divertObjects(comparison: Comparison, scratch: string): Promise<Comparison> {
  const objects = join(scratch, "objects");
  await mkdir(join(objects, "info"), { recursive: true });
  await writeFile(join(objects, "info", "alternates"), `${join(comparison.repository.common, "objects")}\n`);
  const divert = (checkout: Checkout): Checkout => ({
    ...checkout,
    git: checkout.git.with({ GIT_OBJECT_DIRECTORY: objects }),
  });
  return { ...comparison, work: divert(comparison.work), target: divert(comparison.target) };
}
