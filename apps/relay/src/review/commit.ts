/** Commits what a session left uncommitted, in two steps, so that nothing changes until the work has gone where it should. */
import type { ShownWork } from "@handback/protocol/review/changes";
import type { Git } from "../worktrees/git.ts";
import { unfinishedIn } from "./checkout.ts";
import type { Comparison } from "./comparison.ts";
import { someOf } from "./names.ts";
import type { Snapshot } from "./snapshot.ts";

const IDENTITY = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
const FALSE = /^(false|no|off|0)$/i;

/** Undefined if git has no name and email for the user. */
async function findUsersGit({ target, environment }: Comparison): Promise<Git | undefined> {
  const git = target.git.with(Object.fromEntries(IDENTITY.map((name) => [name, environment[name]])));
  const outcomes = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => git.attempt("var", `GIT_${role}_IDENT`)));
  return outcomes.every(({ status }) => status === 0) ? git : undefined;
}

/** Commits in the user's name, or in Handback's if git has none for them. */
export async function asUser(comparison: Comparison): Promise<Git> {
  return (await findUsersGit(comparison)) ?? comparison.target.git;
}

/** Signing would run a program that the config names, and may ask for a passphrase where nobody can give one. */
export async function commitCaveats(comparison: Comparison): Promise<string[]> {
  const [usersGit, settings] = await Promise.all([findUsersGit(comparison), comparison.target.git.readSettings()]);
  const signing = settings.findLast(({ key }) => key === "commit.gpgsign");
  return [
    !usersGit &&
      "Git has no name and email for you on that computer, so what Handback commits is by Handback <handback@localhost>. To have it in your name, set user.name and user.email first.",
    signing !== undefined &&
      !FALSE.test(signing.value) &&
      "Your git config asks for signed commits, but what Handback commits is unsigned. To have it signed, commit and merge with git yourself.",
  ].filter((caveat) => caveat !== false);
}

export function whyNotCommit({ work }: Comparison, { unfiltered }: Snapshot): string | undefined {
  const unfinished = unfinishedIn(work);
  if (unfinished) return `The session's worktree is in the middle of ${unfinished}. That has to be finished first.`;
  if (unfiltered.length === 0) return undefined;
  return `Git would store ${someOf(unfiltered)} through a filter in the repository's config, which Handback does not run. Commit that yourself, or have the agent do so.`;
}

/** The commit that holds all the work. No branch has it yet. */
export async function writeCommit(comparison: Comparison, { head, tree, hasUncommitted }: Snapshot): Promise<string> {
  return hasUncommitted ? (await asUser(comparison)).commit(tree, [head], comparison.subject) : head;
}

/** Moves the session's branch to that commit, as `git commit --all` would have. Returns a remark if it could not. */
export async function adoptCommit({ work, subject }: Comparison, { head }: ShownWork, commit: string): Promise<string> {
  if (commit === head || (await work.git.head()) === commit) return "";
  const isAdopted =
    (await work.git.head()) === head &&
    (await work.git.attempt("read-tree", "--reset", commit)).status === 0 &&
    (await work.git.attempt("update-ref", "-m", `commit: ${subject}`, "HEAD", commit, head)).status === 0;
  return isAdopted ? "" : "The session's worktree was in use meanwhile, so its own branch lacks the last commit.";
}
