/** A throw-away checkout of any commit, prepared like a task's worktree so that the project's checks can run in it. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { quoted } from "@handback/protocol/shell-word";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Environments } from "../programs/environment.ts";
import { targetFolderOf } from "../review/comparison.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { PRIVATE_FILE } from "../store/private-files.ts";
import { type ProjectFolder, requireProject } from "../store/project-folders.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { checkWorktreesFolder, fillWorktree } from "../worktrees/create.ts";
import { environmentIn, type Folders } from "../worktrees/environment.ts";
import type { Git } from "../worktrees/git.ts";
import { at, findIgnored } from "../worktrees/ignored-files.ts";
import { ON_TRIAL, recordsByPath, WORKTREES_FOLDER } from "../worktrees/list.ts";
import { findRepository, takeTurn } from "../worktrees/repository.ts";
import { Output } from "./output.ts";
import { runLine } from "./run-line.ts";

export type TrialParts = Parameters<typeof environmentIn>[0] &
  Parameters<typeof requireProject>[0] & { paths: Paths; environments: Environments; log: Log };

const trialSchema = z.object({ id: z.uuid(), top: z.string() });
type Trial = z.output<typeof trialSchema>;

function trialsIn(paths: Paths): StoredFolder<Trial> {
  return new StoredFolder(paths.trials, { version: 1, schema: trialSchema });
}

/** It lies beside the tasks' worktrees, so that tools find the same files in the folders above it. */
function pathOf({ id, top }: Trial): string {
  return join(top, WORKTREES_FOLDER, `.trial-${id.slice(0, 8)}`);
}

/** What cannot be removed now is tried again at the relay's next start. */
async function removeTrial({ paths, environments, log }: TrialParts, trial: Trial): Promise<void> {
  const path = pathOf(trial);
  try {
    checkWorktreesFolder(trial.top);
    const repository = await findRepository(trial.top, await environments.general());
    const record = repository && recordsByPath(repository).get(path);
    for (const folder of record ? [path, record] : [path]) {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
    trialsIn(paths).file(trial.id).remove();
  } catch (error) {
    log(`Could not remove ${path}: ${messageOf(error)}`);
  }
}

/** Removes what an earlier relay left. It must be called before this relay makes any. */
export async function removeLeftTrials(parts: TrialParts): Promise<void> {
  for (const trial of trialsIn(parts.paths).readAll(parts.log)) await removeTrial(parts, trial);
}

/** It is bounded and ended like a check. What it prints stays on the computer. */
async function runSetup(
  parts: TrialParts,
  project: ProjectFolder,
  folders: Folders,
  signal: AbortSignal,
): Promise<void> {
  const { environment } = await environmentIn(parts, folders);
  const output = new Output();
  const run = { line: project.setup, folder: folders.folder, environment, minutes: project["check-timeout"] };
  if ((await runLine(parts.paths, { ...run, output, signal })).result === "passed") return;
  const file = join(parts.paths.trials, "setup.log");
  await writeFile(file, output.text, { mode: PRIVATE_FILE });
  throw new Refusal("refused", `The project's setup failed in a fresh checkout. To see why, run:\ncat ${quoted(file)}`);
}

/** `use` gets the project's folder within the checkout, and its top. It throws a `Refusal` if the project's `setup` fails there. */
export async function withTrialCheckout<Value>(
  parts: TrialParts,
  record: SessionRecord,
  commit: string,
  signal: AbortSignal,
  use: (folder: string, top: string) => Promise<Value>,
): Promise<Value> {
  const project = requireProject(parts, record.project);
  const usersFolder = targetFolderOf(project, record);
  const repository = await findRepository(usersFolder, await parts.environments.general());
  if (!repository) throw new Refusal("not_found", `${usersFolder} is not in a git repository.`);
  checkWorktreesFolder(repository.top);
  const trial = { id: randomUUID(), top: repository.top };
  const path = pathOf(trial);
  const folder = resolve(path, repository.prefix);
  trialsIn(parts.paths).file(trial.id).write(trial);
  try {
    const options = ["--detach", "--no-checkout", "--lock", "--reason", ON_TRIAL];
    await takeTurn(repository, () => repository.git.run("worktree", "add", ...options, "--", path, commit));
    await fillWorktree(repository, path, { copy: project.copy });
    signal.throwIfAborted();
    if (project.setup) await runSetup(parts, project, { folder, usersFolder }, signal);
    return await use(folder, path);
  } finally {
    await removeTrial(parts, trial);
  }
}

/**
 * In a project with no `setup`: the work's ignored files, such as installed packages, that the checkout at `top` lacks.
 * No check needs `.claude`.
 */
export async function findUnprepared(
  parts: TrialParts,
  record: SessionRecord,
  top: string,
  work: Git,
): Promise<string[]> {
  if (requireProject(parts, record.project).setup) return [];
  const { kept, dropped } = await findIgnored(work);
  return [...kept, ...dropped].filter((path) => !path.startsWith(".claude/") && !existsSync(at(top, path)));
}
