/**
 * Says what a worktree holds, and deletes it after saving that. Ignored files are named but not saved:
 * they are mostly build output and secrets, which do not belong among git's objects.
 */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { posixQuoted } from "@handback/protocol/shell-word";
import { excerpt } from "@handback/protocol/wording";
import type { Deletion, Inspection } from "@handback/protocol/worktrees/wording";
import type { Git } from "./git.ts";
import { type Entry, WORKTREES_FOLDER } from "./list.ts";
import { folderName } from "./names.ts";
import type { Repository } from "./repository.ts";

/** As many as fit in a question. */
const NAMES_SHOWN = 5;
const NAME_CHARACTERS = 200;
const SAVED = "refs/handback/saved/";

/** Refuses whatever deleting would refuse, so that nobody is asked in vain. */
export async function inspectWorktree(repository: Repository, entry: Entry): Promise<Inspection> {
  const { worktree, head } = entry;
  await checkDeletable(repository, entry);
  const git = await gitFor(repository, entry);
  const lines =
    worktree.health === "clean"
      ? await git.fields(
          "status",
          "--porcelain",
          "-z",
          "--no-renames",
          "-uall",
          "--ignored=matching",
          "--ignore-submodules=dirty",
        )
      : [];
  const files = (state: RegExp): Inspection["staged"] =>
    some(lines.filter((line) => state.test(line)).map((line) => line.slice(3)));
  const base = await repository.git.head();
  const range = head && [head, ...(base ? [`^${base}`] : []), "--"];
  const commits = range ? await repository.git.run("rev-list", "--no-commit-header", "--format=-%s", ...range) : "";
  return {
    staged: files(/^[^ ?!]/),
    unstaged: files(/^.[^ ?!]/),
    untracked: files(/^\?/),
    ignored: files(/^!/),
    unmerged: some(
      commits
        .split("\n")
        .filter(Boolean)
        .map((line) => line.slice(1)),
    ),
  };
}

export async function removeWorktree(
  repository: Repository,
  entries: Entry[],
  entry: Entry,
  keepBranch: boolean,
): Promise<Deletion> {
  const { branch, path } = entry.worktree;
  const { unmerged } = await inspectWorktree(repository, entry);
  const saved = await save(repository, entry, unmerged.count > 0);
  const despiteLock = entry.withheld === "half_made" ? ["--force"] : [];
  await repository.git.run("worktree", "remove", "--force", ...despiteLock, "--", path);
  const isShared = entries.some((other) => other !== entry && other.worktree.branch === branch);
  if (keepBranch || !branch || isShared) return { deletedBranch: null, saved };
  // A branch that moved since the saving stays, and git keeps one that is being rebased elsewhere.
  const tip = await repository.git.attempt("show-ref", "--verify", "--hash", `refs/heads/${branch}`);
  const isDeleted =
    tip.output.trim() === entry.head && (await repository.git.attempt("branch", "-D", "--", branch)).status === 0;
  return { deletedBranch: isDeleted ? branch : null, saved };
}

/** The newest ref that holds the work of a deleted worktree of this name, or nothing. */
export function findSaved({ git }: Repository, name: string): Promise<string> {
  const pattern = `${SAVED}${folderName(name)}-????????`;
  return git.run("for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(refname)", pattern);
}

function some(names: string[]): Inspection["staged"] {
  return { count: names.length, names: names.slice(0, NAMES_SHOWN).map((name) => excerpt(name, NAME_CHARACTERS)) };
}

/** Works from git's record, which outlives the folder. */
function gitFor({ git }: Repository, { worktree, record }: Entry): Promise<Git> {
  return (worktree.health === "clean" ? git.inWorktree(worktree.path) : git).with({ GIT_DIR: record }).guarded();
}

async function checkDeletable({ top }: Repository, { worktree, record }: Entry): Promise<void> {
  const refuse = (reason: string): never => {
    throw new Refusal("refused", `The worktree ${worktree.name} cannot be removed: ${reason}`);
  };
  if (!record || worktree.path === top) return refuse("it is the project's or the repository's own folder.");
  if (worktree.locked) refuse("it is locked. Run `git worktree unlock` on it first.");
  if (worktree.health === "prunable") refuse("its folder has lost its link to git. Run `git worktree repair` first.");
  const modules = join(record, "modules");
  if (existsSync(modules)) refuse(`the history of its submodules, in ${modules}, would be lost.`);
  const nested = worktree.health === "clean" ? await findNested(worktree.path, true) : null;
  if (nested) refuse(`it holds another repository, ${nested}. Move that away first.`);
}

/** Looks in ignored folders too, where git does not. */
async function findNested(folder: string, isTop: boolean): Promise<string | null> {
  const children = await readdir(folder, { withFileTypes: true });
  const has = (name: string): boolean => children.some((child) => child.name === name);
  if (!isTop && (has(".git") || ["HEAD", "objects", "refs"].every(has))) return folder;
  for (const child of children.filter((each) => each.isDirectory())) {
    const found = await findNested(join(folder, child.name), false);
    if (found) return found;
  }
  return null;
}

/** Saves two commits on top of HEAD: what was staged, then every file as it lay in the folder. */
async function save(repository: Repository, entry: Entry, hasUnmerged: boolean): Promise<Deletion["saved"]> {
  const { worktree, head } = entry;
  const git = await gitFor(repository, entry);
  const id = `${folderName(worktree.name)}-${randomUUID().slice(0, 8)}`;
  // A fresh index also finds edits that assume-unchanged or skip-worktree hide.
  const index = join(repository.common, `handback-index-${id}`);
  const scratch = git.with({ GIT_INDEX_FILE: index });
  try {
    const base = head ?? (await git.commit(await scratch.run("write-tree"), [], "Start"));
    const committed = await git.run("rev-parse", `${base}^{tree}`);
    // An index in the middle of a conflict has no tree; the folder then has both sides.
    const staged = (await git.attempt("write-tree")).output.trim() || committed;
    await scratch.run("read-tree", staged);
    if (worktree.health === "clean") await scratch.run("add", "--all", "--sparse");
    const files = await scratch.run("write-tree");
    if (!hasUnmerged && staged === committed && files === committed) return null;
    const first = await git.commit(staged, [base], `Staged in ${worktree.name}`);
    const ref = `${SAVED}${id}`;
    await git.run("update-ref", ref, await git.commit(files, [first], `Uncommitted in ${worktree.name}`), "");
    const path = posixQuoted(join(repository.top, WORKTREES_FOLDER, "restored", id));
    const steps = [
      `git -C ${posixQuoted(repository.top)} worktree add -b restored-${id} ${path} ${ref}`,
      `git -C ${path} reset -q HEAD~`,
      `git -C ${path} reset --soft HEAD~`,
    ];
    return { ref, restore: steps.join(" && ") };
  } finally {
    await rm(index, { force: true });
  }
}
