/**
 * Moves a branch to a commit that is already worked out, wholly or not at all. Where the branch is checked out, git
 * writes the files, then the index and last the ref, so the ref says which way to settle a move that was cut short.
 * A journal in the repository says what was under way. Moving and settling need the repository's turn.
 */
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { objectId } from "@handback/protocol/review/changes";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import { StoredFile } from "../store/stored-file.ts";
import type { Git } from "../worktrees/git.ts";
import { listRecords, readText } from "../worktrees/list.ts";
import { type Repository, takeTurn } from "../worktrees/repository.ts";
import { squashRef } from "../worktrees/squashes.ts";
import { type Checkout, openCheckout, unfinishedIn } from "./checkout.ts";
import { adoptCommit } from "./commit.ts";
import { someOf } from "./names.ts";
import { restoreFiles, whyFilesAreEdited, whyFilesAreInTheWay } from "./touched-files.ts";

const moveSchema = z.object({
  branch: z.string(),
  from: objectId,
  to: objectId,
  /** The commit that `to` is a squash of. */
  squashed: objectId.optional(),
  /** The session's worktree, whose own branch follows from `head` to `commit` once the move has been made. */
  follower: z.object({ top: z.string(), head: objectId, commit: objectId, subject: z.string() }).optional(),
});
export type Move = z.output<typeof moveSchema>;

function journalOf({ common }: Repository): StoredFile<Move> {
  return new StoredFile(join(common, "handback-merge", "move.json"), { version: 1, schema: moveSchema });
}

/** Opens the first of the repository's worktrees for which git's listing has this line. */
async function openListed(repository: Repository, line: string): Promise<Checkout | undefined> {
  const blocks = (await repository.git.run("worktree", "list", "--porcelain", "-z")).split("\0\0");
  const [first = ""] = blocks.map((block) => block.split("\0")).find((lines) => lines.includes(line)) ?? [];
  const listed = first.slice("worktree ".length);
  // Where the git folder lies apart, as a submodule's does, git names that folder as the main worktree.
  const top = listed === repository.common ? repository.top : listed;
  if (!top || !existsSync(join(top, ".git"))) return undefined;
  return openCheckout({ ...repository, top });
}

/** The worktree that has the branch checked out, if any has. */
export function findHolder(repository: Repository, branch: string): Promise<Checkout | undefined> {
  return openListed(repository, `branch refs/heads/${branch}`);
}

/** `to` may be a tree. */
export async function whyNotMove(
  { common }: Repository,
  holder: Checkout | undefined,
  { branch, from, to }: Move,
): Promise<string | undefined> {
  // A rebase detaches HEAD, and would fail at its end if its branch had moved.
  const rebased = [common, ...listRecords(common)].flatMap((folder) =>
    ["rebase-merge", "rebase-apply"].map((kind) => readText(join(folder, kind, "head-name"))),
  );
  if (rebased.includes(`refs/heads/${branch}`)) return `${branch} is in the middle of a rebase. Finish that first.`;
  if (!holder) return undefined;
  const unfinished = unfinishedIn(holder);
  if (unfinished) return `${holder.top} is in the middle of ${unfinished}. Finish that first.`;
  return (await whyFilesAreEdited(holder, from, to)) ?? whyFilesAreInTheWay(holder, from, to);
}

/** Git checks every file before it writes one, and keeps unrelated edits. It is told to spare ignored files too. */
async function fastForward({ git, top }: Checkout, { branch, to }: Move): Promise<void> {
  const options = ["--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", "--quiet"];
  // Git merges into whichever branch is checked out by now.
  if ((await git.run("symbolic-ref", "HEAD")) !== `refs/heads/${branch}`) {
    throw new Refusal("conflict", `${top} has another branch checked out now. Try again.`);
  }
  const { status, errors } = await git
    .configured({ [`branch.${branch}.mergeOptions`]: "" })
    .with({ GIT_REFLOG_ACTION: "handback merge" })
    .attempt("merge", ...options, to);
  if (status === 0) return;
  const inTheWay = [...errors.matchAll(/^\t(.+)$/gm)].map(([, name = ""]) => Buffer.from(name).toString("latin1"));
  if (inTheWay.length === 0) throw new Refusal("conflict", `git did not merge: ${errors.trim()}`);
  throw new Refusal("conflict", `It would overwrite ${someOf(inTheWay)} in ${top}. Move that away first.`);
}

/** `remark` is empty, or says why the session's own branch could not follow. */
type Settled = { hasMoved: boolean; remark: string };

/** Completes a move that has reached its branch, and undoes any other. It is safe to repeat. */
async function settle(repository: Repository, move: Move): Promise<Settled> {
  const { git } = repository;
  const { branch, from, to, squashed, follower } = move;
  const tip = await git.run("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  const hasMoved = tip === to || (tip !== from && (await git.contains(tip, to)));
  if (hasMoved) {
    if (!follower || follower.commit === follower.head) return { hasMoved, remark: "" };
    const work = await openListed(repository, `worktree ${follower.top}`);
    return { hasMoved, remark: work ? await adoptCommit({ ...follower, work }, follower, follower.commit) : "" };
  }
  const holder = tip === from ? await findHolder(repository, branch) : undefined;
  if (holder) await restoreFiles(holder, from, to, dirname(journalOf(repository).path));
  if (squashed) await git.run("update-ref", "-d", squashRef(squashed));
  return { hasMoved, remark: "" };
}

/** One passing failure does not leave a move half made. After a second, the journal stays for a later try. */
async function settleAndForget(repository: Repository, move: Move): Promise<Settled> {
  const first = await settle(repository, move).catch(() => undefined);
  const settled = first?.remark === "" ? first : await settle(repository, move);
  rmSync(dirname(journalOf(repository).path), { recursive: true, force: true });
  return settled;
}

/** Settles whatever move an earlier relay, or a failing git, left behind. */
export async function settleLeftMove(repository: Repository): Promise<void> {
  const move = journalOf(repository).read();
  if (move) await settleAndForget(repository, move);
}

/** For a caller that does not have the turn. It waits for one only if there is something to settle. */
export async function settleInTurn(repository: Repository): Promise<void> {
  if (existsSync(journalOf(repository).path)) await takeTurn(repository, () => settleLeftMove(repository));
}

/** Takes the ref's lock and lets it go, so that a locked or moved branch is found before any file changes. */
async function checkRef(git: Git, ref: string, commit: string): Promise<void> {
  await git.bytes(["update-ref", "--stdin"], `start\nverify ${ref} ${commit}\nprepare\nabort\n`);
}

/** Returns the branch's holder. An undoing is safe only because this has just found its files clean. */
async function checkMove(repository: Repository, move: Move): Promise<Checkout | undefined> {
  const { branch, from, follower } = move;
  const { git } = repository;
  const holder = await findHolder(repository, branch);
  const reason = await whyNotMove(repository, holder, move);
  if (reason) throw new Refusal("conflict", reason);
  await checkRef(git, `refs/heads/${branch}`, from);
  if (follower && follower.commit !== follower.head)
    await checkRef(git.inWorktree(follower.top), "HEAD", follower.head);
  return holder;
}

/** Returns a remark, as in `Settled`. */
export async function moveBranch(repository: Repository, move: Move): Promise<string> {
  const { branch, from, to, squashed } = move;
  const { git } = repository;
  const holder = await checkMove(repository, move).catch((error: unknown) => {
    throw new Refusal("conflict", `Nothing was changed. ${messageOf(error)}`);
  });
  let failure: unknown;
  journalOf(repository).write(move);
  try {
    if (squashed) await git.run("update-ref", squashRef(squashed), to);
    if (holder) await fastForward(holder, move);
    else await git.run("update-ref", "-m", "handback merge", `refs/heads/${branch}`, to, from);
  } catch (error) {
    failure = error;
  }
  const { hasMoved, remark } = await settleAndForget(repository, move).catch((error: unknown) => {
    const later = "Handback settles that when you next read the diff.";
    if (!failure) return { hasMoved: true, remark: `The session's own branch has yet to follow. ${later}` };
    throw new Refusal("conflict", `The merge was cut short, and may be half made. ${later} ${messageOf(error)}`);
  });
  if (hasMoved) return remark;
  throw new Refusal("conflict", `Nothing was changed. ${messageOf(failure ?? `${branch} has moved meanwhile.`)}`);
}
