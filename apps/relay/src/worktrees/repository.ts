/** Finds a project folder's repository, and makes changes to it take turns. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { lock } from "proper-lockfile";
import { type Environment, Git } from "./git.ts";

/** A live holder keeps its lock fresh. Waiting lasts minutes, because a large checkout may. */
const LOCK = { realpath: false, stale: 20_000, retries: { retries: 3000, factor: 1, minTimeout: 50, randomize: true } };

export interface Repository {
  git: Git;
  /** The top of the worktree that holds the project folder. */
  top: string;
  /** The project folder, relative to `top`. */
  prefix: string;
  /** The git folder that all worktrees share. */
  common: string;
}

export async function findRepository(folder: string, environment: Environment): Promise<Repository | null> {
  const git = Git.at(folder, environment);
  const [{ errors }, { output }] = await Promise.all([git.attempt("rev-parse", "--git-dir"), git.attempt("version")]);
  if (/not a git repository|does not point to a valid repository|cannot change to/.test(errors)) return null;
  const tooOld = whyGitIsTooOld(output);
  if (tooOld) throw new Refusal("refused", tooOld);
  const found = await git.run(
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--git-common-dir",
    "--show-prefix",
  );
  const [top = "", common = "", prefix = ""] = found.split("\n");
  return { git: Git.at(top, environment), top: realpathSync(top), common: realpathSync(common), prefix };
}

/** Also holds between processes. */
export async function takeTurn<Value>(repository: Repository, work: () => Promise<Value>): Promise<Value> {
  // Losing the lock, as after the computer slept, must not end the relay: git's own locks still guard its files.
  let isHeld = true;
  const onCompromised = (): void => {
    isHeld = false;
  };
  const release = await lock(join(repository.common, "handback"), { ...LOCK, onCompromised });
  try {
    return await work();
  } finally {
    if (isHeld) await release();
  }
}

/** The first git with `merge-tree --write-tree`, which merges dependencies without a checkout. */
const OLDEST = { major: 2, minor: 38 };

/** Takes what `git --version` prints. Undefined if that git will do. */
export function whyGitIsTooOld(printed: string): string | undefined {
  const [version = "of an unknown version", major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec(printed) ?? [];
  if (Number(major) > OLDEST.major || (Number(major) === OLDEST.major && Number(minor) >= OLDEST.minor)) return;
  return `Worktrees need git ${OLDEST.major}.${OLDEST.minor} or later, and this is git ${version}. Upgrade git.`;
}
