/** What deleting a worktree would lose in its submodules, whose repositories go with it. */
import { quoted } from "@handback/protocol/shell-word";
import type { Git } from "./git.ts";
import { hasCommit, listStores, listSubmodules, type Submodule, storeGit, uncommittedIn } from "./submodules.ts";

/** A commit that neither a remote nor any submodule in the user's checkout has. */
async function findOwnCommit(store: Git, users: Submodule[]): Promise<string | undefined> {
  const lines = (await store.run("rev-list", "--parents", "--all", "--not", "--remotes")).split("\n").filter(Boolean);
  const parents = new Set(lines.flatMap((line) => line.split(" ").slice(1)));
  const tips = lines.map((line) => line.split(" ")[0] ?? "").filter((commit) => !parents.has(commit));
  for (const tip of tips) {
    if (!(await Promise.all(users.map(({ git }) => hasCommit(git, tip)))).includes(true)) return tip;
  }
  return undefined;
}

/** `submodules` are those of the worktree at `path`, and `record` is git's folder about it. */
export async function whySubmodulesHoldWork(
  users: Git,
  { path, record }: { path: string; record: string },
  submodules: Submodule[],
): Promise<string | undefined> {
  const stores = await listStores(record);
  const usersSubmodules = stores.length > 0 ? await listSubmodules(users) : [];
  for (const store of stores) {
    const commit = await findOwnCommit(storeGit(users, store), usersSubmodules);
    if (!commit) continue;
    const line = `git --git-dir ${quoted(store)} --work-tree . push origin ${commit}:refs/heads/saved-${commit.slice(0, 8)}`;
    return `one of its submodules has commits that are nowhere else. Push them first:\n${line}`;
  }
  for (const submodule of submodules) {
    const [first] = await uncommittedIn(path, submodule);
    if (first) return `${first} is uncommitted in a submodule. Commit and push it there, or discard it, first.`;
  }
  return undefined;
}
