/** Work that must not leave its worktree: a pointer to a commit that nobody else has, and a secret in plaintext. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quoted } from "@handback/protocol/shell-word";
import { type Git, rawOf, textOf } from "../worktrees/git.ts";
import { findPlaintext, newVersionsIn, RAW_CHANGES, usesCrypt } from "../worktrees/git-crypt.ts";
import { hasCommit, listStores, storeGit, submoduleGit } from "../worktrees/submodules.ts";
import { type Comparison, withScratch } from "./comparison.ts";
import { readablePath, someOf } from "./names.ts";
import type { Snapshot } from "./snapshot.ts";

/** What each commit of the work did, apart from merges, as `RAW_CHANGES` gives it. */
export async function changesOfCommits(git: Git, { head, forks }: Snapshot): Promise<string[]> {
  const commits = await git.bytes(["rev-list", "--topo-order", "--no-merges", head, "--not", ...forks, "--"]);
  if (commits.length === 0) return [];
  const output = await git.bytes(["diff-tree", "--stdin", "--root", "--no-commit-id", ...RAW_CHANGES], commits);
  return output.toString("latin1").split("\0").slice(0, -1);
}

function pointersIn(changes: string[]): { path: string; from: string | undefined; to: string }[] {
  return changes.flatMap((field, position) => {
    const [, oldMode, from, to] = (position % 2 === 0 && /^:(\d+) 160000 (\w+) (\w+)/.exec(field)) || [];
    return to ? { path: textOf(changes[position + 1] ?? ""), from: oldMode === "160000" ? from : undefined, to } : [];
  });
}

async function isPushed(git: Git | undefined, commit: string): Promise<boolean> {
  return Boolean((await git?.attempt("for-each-ref", "--count=1", "--contains", commit, "refs/remotes"))?.output);
}

/** `changes` are those of the repository at `prefix`. A submodule's own pointers are followed too. */
async function whyPointerIsStranded(
  comparison: Comparison,
  changes: string[],
  { branch, isPush, prefix }: { branch: string | null; isPush: boolean; prefix: string },
): Promise<string | undefined> {
  const { repository, work } = comparison;
  for (const { path: inner, from, to } of pointersIn(changes)) {
    const path = prefix + inner;
    const stores = (await listStores(work.gitFolder)).map((store) => storeGit(repository.git, store));
    const candidates = [submoduleGit(repository.git.inWorktree(work.top), path) ?? [], stores].flat();
    const holder = candidates[(await Promise.all(candidates.map((git) => hasCommit(git, to)))).indexOf(true)];
    if (!holder) continue;
    const users = submoduleGit(repository.git, path);
    const isElsewhere =
      (await isPushed(holder, to)) || (await isPushed(users, to)) || (!isPush && (await hasCommit(users, to)));
    if (!isElsewhere) {
      const name = readablePath(rawOf(path));
      const line = ["git", "-C", join(work.top, name), "push", "origin", `${to}:refs/heads/${branch ?? "handback"}`];
      return `The work points ${name} to a commit that no remote is known to have, so nobody else could check it out. Push that commit first:\n${line.map(quoted).join(" ")}`;
    }
    if (!from || !(await hasCommit(holder, from))) continue;
    const within = await holder.rawFields(["diff-tree", ...RAW_CHANGES, from, to]);
    const reason = await whyPointerIsStranded(comparison, within, { branch, isPush, prefix: `${path}/` });
    if (reason) return reason;
  }
  return undefined;
}

async function whyPlaintext({ work }: Comparison, snapshot: Snapshot, changes: string[]): Promise<string | undefined> {
  const trees = [snapshot.base, snapshot.tree];
  if (!(await usesCrypt(work.git, trees))) return undefined;
  const versions = newVersionsIn([...changes, ...(await changesOfCommits(work.git, snapshot))]);
  const plain = await withScratch(tmpdir(), (scratch) =>
    findPlaintext(work.git, versions, trees, join(scratch, "index")),
  );
  if (plain.length === 0) return undefined;
  return `The work or one of its commits holds ${someOf(plain)} unencrypted, which git-crypt is meant to encrypt. Take that out of its history, or run git-crypt unlock if the repository is locked.`;
}

/** A commit in the worktree may point anywhere, and a merge also to a commit that only the user's own checkout has. */
export async function whyWorkIsUnfit(
  comparison: Comparison,
  snapshot: Snapshot,
  way: "commit" | "merge" | "push",
): Promise<string | undefined> {
  const { base, tree, branch } = snapshot;
  const changes = await comparison.work.git.rawFields(["diff-tree", ...RAW_CHANGES, base, tree]);
  if (way === "commit") return whyPlaintext(comparison, snapshot, changes);
  return (
    (await whyPointerIsStranded(comparison, changes, { branch, isPush: way === "push", prefix: "" })) ??
    whyPlaintext(comparison, snapshot, changes)
  );
}
