/** Commits what a session left uncommitted, in two steps, so that nothing changes until the work has gone where it should. */
import type { ShownWork } from "@handback/protocol/review/changes";
import type { Environment } from "../worktrees/git.ts";
import { unfinishedIn } from "./checkout.ts";
import type { Comparison } from "./comparison.ts";
import { someOf } from "./names.ts";
import { asksForSigning, signCommit } from "./signing.ts";
import type { Snapshot } from "./snapshot.ts";

const IDENTITY = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];

/** The user's own variables for these. Undefined if git has no name and email for them. */
async function findIdentity({ target, environment }: Comparison): Promise<Environment | undefined> {
  const identity = Object.fromEntries(IDENTITY.map((name) => [name, environment[name]]));
  const git = target.git.with(identity);
  const outcomes = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => git.attempt("var", `GIT_${role}_IDENT`)));
  return outcomes.every(({ status }) => status === 0) ? identity : undefined;
}

/** Commits in the user's name, or in Handback's if git has none for them. It signs if their own config asks for that. */
export async function commitAsUser(
  comparison: Comparison,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const { git, top: folder } = comparison.target;
  const [identity, settings] = await Promise.all([findIdentity(comparison), git.readSettings()]);
  const args = [...parents.flatMap((parent) => ["-p", parent]), tree];
  const text = `${message.replaceAll("\r\n", "\n").trimEnd()}\n`;
  if (asksForSigning(settings.filter(({ isUsers }) => isUsers))) {
    return signCommit(args, text, { folder, environment: comparison.environment, settings });
  }
  return (await git.with(identity ?? {}).bytes(["commit-tree", ...args], text)).toString().trim();
}

/** How the commits that Handback makes would differ from the user's own. */
export async function commitCaveats(comparison: Comparison): Promise<string[]> {
  const [identity, settings] = await Promise.all([findIdentity(comparison), comparison.target.git.readSettings()]);
  const signs = asksForSigning(settings.filter(({ isUsers }) => isUsers));
  return [
    !identity &&
      `Git has no name and email for you on that computer, so ${signs ? "Handback cannot sign its commits" : "what Handback commits is by Handback <handback@localhost>"}. To have it in your name, set user.name and user.email first.`,
    !signs &&
      asksForSigning(settings) &&
      "Only the repository's config asks for signed commits, so what Handback commits is unsigned. To have it signed, set commit.gpgSign in your global git config.",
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
  return hasUncommitted ? commitAsUser(comparison, tree, [head], comparison.subject) : head;
}

/** Moves the session's branch to that commit, as `git commit --all` would have. Returns a remark if it could not. */
export async function adoptCommit(
  { work, subject }: Pick<Comparison, "work" | "subject">,
  { head }: Pick<ShownWork, "head">,
  commit: string,
): Promise<string> {
  if (commit === head || (await work.git.head()) === commit) return "";
  const isAdopted =
    (await work.git.head()) === head &&
    (await work.git.attempt("read-tree", "--reset", commit)).status === 0 &&
    (await work.git.attempt("update-ref", "-m", `commit: ${subject}`, "HEAD", commit, head)).status === 0;
  return isAdopted ? "" : "The session's worktree was in use meanwhile, so its own branch lacks the last commit.";
}
