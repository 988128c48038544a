/** Says what a worktree holds, and deletes it once that is saved. */

import { randomUUID } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { posixQuoted } from "@handback/protocol/shell-word";
import { excerpt } from "@handback/protocol/wording";
import type { Deletion, Inspection } from "@handback/protocol/worktrees/wording";
import { isWithin } from "../store/project-folders.ts";
import { DeletedWorktrees, SAVED, SAVED_SUBJECT } from "./deleted.ts";
import { type Git, rawOf, textOf } from "./git.ts";
import { findPlaintext, newVersionsIn, RAW_CHANGES, usesCrypt } from "./git-crypt.ts";
import { worktreeIdIn } from "./identity.ts";
import { findIgnored, type IgnoredFiles } from "./ignored-files.ts";
import { type Entry, originOf, WORKTREES_FOLDER, type WorktreeContext } from "./list.ts";
import { folderName } from "./names.ts";
import type { Repository } from "./repository.ts";
import { dropLeftReviews } from "./review-refs.ts";
import { absentFrom, listMarked, storeFolder } from "./store-folder.ts";
import { whySubmodulesHoldWork } from "./submodule-work.ts";
import { listSubmodules, type Submodule } from "./submodules.ts";

/** As many as fit in a question. */
const NAMES_SHOWN = 5;
const NAME_CHARACTERS = 200;
const NONE_IGNORED: IgnoredFiles = { kept: [], dropped: [] };

/** Refuses whatever deleting would refuse, so that nobody is asked in vain. */
export async function inspectWorktree(repository: Repository, entry: Entry): Promise<Inspection> {
  const { worktree, head } = entry;
  await checkDeletable(repository, entry);
  const git = await gitFor(repository, entry);
  const options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty"];
  const lines = worktree.health === "clean" ? await git.fields("status", ...options) : [];
  const { kept, dropped } = await findAllIgnored(repository, entry, git);
  const files = (state: RegExp): Inspection["staged"] =>
    some(lines.filter((line) => state.test(line)).map((line) => line.slice(3)));
  const base = entry.note?.base ? `refs/heads/${entry.note.base}` : "HEAD";
  const range = head && ["--ignore-missing", head, `^${base}`, "--"];
  const commits = range ? await repository.git.run("rev-list", "--no-commit-header", "--format=-%s", ...range) : "";
  return {
    staged: files(/^[^ ?!]/),
    unstaged: files(/^.[^ ?!]/),
    untracked: files(/^\?/),
    ignored: some(kept.map(textOf)),
    dropped: some(dropped.map(textOf), LIMITS.list),
    unmerged: some(
      commits
        .split("\n")
        .filter(Boolean)
        .map((line) => line.slice(1)),
    ),
  };
}

/** Saves its work and keeps its ignored files. Throws unless all of that is safe. */
async function preserve({ repository, notes }: WorktreeContext, entry: Entry): Promise<Pick<Deletion, "id" | "saved">> {
  const { worktree, head, note, record } = entry;
  const { name, path, branch } = worktree;
  const { unmerged } = await inspectWorktree(repository, entry);
  const id = `${folderName(name)}-${randomUUID().slice(0, 8)}`;
  const { saved, ignored } = await save(repository, entry, id, unmerged.count > 0);
  if (!saved && ignored.kept.length === 0) return { id: null, saved };
  const former = { name, path, branch, head, taskBranch: note?.taskBranch, identity: record && worktreeIdIn(record) };
  const contents = { hasRef: saved !== null, hasDropped: ignored.dropped.length > 0 };
  await new DeletedWorktrees(repository, notes).add(
    { id, ...former, origin: originOf(note), ...contents },
    ignored.kept,
  );
  return { id, saved };
}

export async function removeWorktree(context: WorktreeContext, entry: Entry, keepBranch: boolean): Promise<Deletion> {
  const { repository, entries } = context;
  const { branch, path } = entry.worktree;
  const preserved = await preserve(context, entry);
  const despiteLock = entry.withheld === "half_made" ? ["--force"] : [];
  await repository.git.run("worktree", "remove", "--force", ...despiteLock, "--", path);
  await dropLeftReviews(repository);
  const isShared = entries.some((other) => other !== entry && other.worktree.branch === branch);
  if (keepBranch || !branch || isShared) return { ...preserved, deletedBranch: null };
  // A branch that moved since the saving stays, and git keeps one that is being rebased elsewhere.
  const tip = await repository.git.attempt("show-ref", "--verify", "--hash", `refs/heads/${branch}`);
  const isDeleted =
    tip.output.trim() === entry.head && (await repository.git.attempt("branch", "-D", "--", branch)).status === 0;
  return { ...preserved, deletedBranch: isDeleted ? branch : null };
}

function some(names: string[], shown: number = NAMES_SHOWN): Inspection["staged"] {
  return { count: names.length, names: names.slice(0, shown).map((name) => excerpt(name, NAME_CHARACTERS)) };
}

/** Works from git's record, which outlives the folder. */
export function gitFor({ git }: Repository, { worktree, record }: Entry): Promise<Git> {
  return (worktree.health === "clean" ? git.inWorktree(worktree.path) : git).with({ GIT_DIR: record }).guarded();
}

/** Nobody has worked in a worktree that is half made, and its submodules may be half made too. */
async function submodulesOf({ git }: Repository, { worktree, withheld }: Entry): Promise<Submodule[]> {
  return worktree.health === "clean" && withheld !== "half_made" ? listSubmodules(git.inWorktree(worktree.path)) : [];
}

/** With those inside its submodules. */
async function findAllIgnored(repository: Repository, entry: Entry, git: Git): Promise<IgnoredFiles> {
  if (entry.worktree.health !== "clean") return NONE_IGNORED;
  const all = await findIgnored(git);
  for (const { path, git: inner } of await submodulesOf(repository, entry)) {
    const found = inner ? await findIgnored(await inner.guarded()) : NONE_IGNORED;
    for (const kind of ["kept", "dropped"] as const) {
      all[kind] = all[kind].concat(found[kind].map((name) => `${rawOf(path)}/${name}`));
    }
  }
  return all;
}

async function checkDeletable(repository: Repository, entry: Entry): Promise<void> {
  const { top, git } = repository;
  const { worktree, record } = entry;
  const refuse = (reason: string): never => {
    throw new Refusal("refused", `The worktree ${worktree.name} cannot be removed: ${reason}`);
  };
  if (!record || worktree.path === top) return refuse("it is the project's or the repository's own folder.");
  if (worktree.locked) refuse("it is locked. Run `git worktree unlock` on it first.");
  if (worktree.health === "prunable") refuse("its folder has lost its link to git. Run `git worktree repair` first.");
  if (entry.withheld === "half_made") return;
  const submodules = await submodulesOf(repository, entry);
  const loss = await whySubmodulesHoldWork(git, { path: worktree.path, record }, submodules);
  if (loss) refuse(loss);
  const checked = [worktree.path];
  for (const inner of submodules.flatMap((submodule) => submodule.git ?? [])) {
    if (isWithin(record, await inner.gitFolder())) checked.push(inner.folder);
  }
  const nested = worktree.health === "clean" ? await findNested(worktree.path, checked) : null;
  if (nested) refuse(`it holds another repository, ${nested}. Move that away first.`);
}

/** Looks in ignored folders too, where git does not. The `checked` repositories do not count. */
async function findNested(folder: string, checked: string[]): Promise<string | null> {
  const children = await readdir(folder, { withFileTypes: true });
  const has = (name: string): boolean => children.some((child) => child.name === name);
  if (!checked.includes(folder) && (has(".git") || ["HEAD", "objects", "refs"].every(has))) return folder;
  for (const child of children.filter((each) => each.isDirectory())) {
    const found = await findNested(join(folder, child.name), checked);
    if (found) return found;
  }
  return null;
}

/** As after `git-crypt lock`, which takes the filter away from every worktree. */
async function checkEncrypted(git: Git, name: string, trees: string[], index: string): Promise<void> {
  const [committed = "", ...saved] = trees;
  if (!(await usesCrypt(git, trees))) return;
  const changes = await Promise.all(saved.map((tree) => git.rawFields(["diff-tree", ...RAW_CHANGES, committed, tree])));
  const [plain] = await findPlaintext(git, newVersionsIn(changes.flat()), trees, index);
  if (!plain) return;
  const mend = "Run `git-crypt unlock` in the project's folder, or move that file away.";
  throw new Refusal(
    "refused",
    `The worktree ${name} cannot be removed: saving it would store ${textOf(plain)} unencrypted. ${mend}`,
  );
}

/** Saves two commits on top of HEAD: what was staged, then every file as it lay in the folder. `ignored` is the rest. */
async function save(
  repository: Repository,
  entry: Entry,
  id: string,
  hasUnmerged: boolean,
): Promise<{ saved: Deletion["saved"]; ignored: IgnoredFiles }> {
  const { worktree, head } = entry;
  const git = await gitFor(repository, entry);
  // A fresh index also finds edits that assume-unchanged or skip-worktree hide.
  const index = join(repository.common, `handback-index-${id}`);
  const scratch = git.with({ GIT_INDEX_FILE: index });
  try {
    const base = head ?? (await git.commit(await scratch.run("write-tree"), [], "Start"));
    const committed = await git.run("rev-parse", `${base}^{tree}`);
    // An index in the middle of a conflict has no tree; the folder then has both sides.
    const staged = (await git.attempt("write-tree")).output.trim() || committed;
    await scratch.run("read-tree", staged);
    if (worktree.health === "clean") await storeFolder(scratch, absentFrom(git, await listMarked(git)));
    const files = await scratch.run("write-tree");
    const ignored = await findAllIgnored(repository, entry, scratch);
    if (!hasUnmerged && staged === committed && files === committed) return { saved: null, ignored };
    await checkEncrypted(git, worktree.name, [committed, staged, files], index);
    const first = await git.commit(staged, [base], `Staged in ${worktree.name}`);
    const ref = `${SAVED}${id}`;
    await git.run("update-ref", ref, await git.commit(files, [first], `${SAVED_SUBJECT}${worktree.name}`), "");
    const path = posixQuoted(join(repository.top, WORKTREES_FOLDER, "restored", id));
    const steps = [
      `git -C ${posixQuoted(repository.top)} worktree add -b restored-${id} ${path} ${ref}`,
      `git -C ${path} reset -q HEAD~`,
      `git -C ${path} reset --soft HEAD~`,
    ];
    return { saved: { ref, restore: steps.join(" && ") }, ignored };
  } finally {
    await rm(index, { force: true });
  }
}
