/** Tells whether work has landed in a branch, by a merge, a squash or a rebase, even if its files have changed since. */
import type { Git } from "./git.ts";
import { squashedInto } from "./squashes.ts";

/** Each costs a git command, and an earlier look has usually recorded a landing that lies further back. */
const MOST_TRIAL_MERGES = 200;
const MOST_PARTS = 50;

export interface Landing {
  /** A commit of the branch that holds all the work. */
  at?: string;
  /** If only some has landed, such as a prerequisite's: the work's own commits up to which it has. */
  parts: string[];
}

/** The files that each commit changed, oldest commit first. */
type History = Map<string, string[]>;

async function lines(git: Git, ...args: string[]): Promise<string[]> {
  return (await git.run(...args)).split("\n").filter(Boolean);
}

async function readHistory(git: Git, fork: string, tip: string): Promise<History> {
  const commits = await lines(git, "rev-list", "--reverse", "--topo-order", "--ancestry-path", `${fork}..${tip}`);
  const history: History = new Map(commits.map((commit) => [commit, []]));
  const options = ["--stdin", "-r", "-z", "--name-only", "--no-renames", "--diff-merges=first-parent"];
  const output = await git.bytes(["diff-tree", ...options], commits.map((commit) => `${commit}\n`).join(""));
  let files: string[] = [];
  for (const field of output.toString().split("\0")) {
    if (history.has(field)) files = history.get(field) ?? [];
    else if (field) files.push(field);
  }
  return history;
}

/** A commit with the files of `tip`, from which git merges as though `parts` had been merged before. */
export async function withParts(git: Git, tip: string, parts: string[]): Promise<string> {
  return parts.length === 0 ? tip : git.commit(`${tip}^{tree}`, [tip, ...parts], "Note work that has already landed");
}

/** Whether merging the work would change nothing. */
async function holds(git: Git, commit: string, work: string): Promise<boolean> {
  const { status, output } = await git.attempt("merge-tree", "--write-tree", "--no-messages", "-z", commit, work);
  return status === 0 && output.split("\0")[0] === (await git.run("rev-parse", `${commit}^{tree}`));
}

class HistorySearch {
  private trialsLeft = MOST_TRIAL_MERGES;

  constructor(
    private readonly git: Git,
    private readonly tip: string,
    private readonly history: History,
  ) {}

  /** Work can have landed only in a commit that changed one of its files, and only once all of them had been changed. */
  async find(work: string, parts: string[] = []): Promise<string | undefined> {
    const { git, tip } = this;
    const files = new Set(await git.fields("diff", "--name-only", "--no-renames", "-z", `${tip}...${work}`, "--"));
    const unchanged = new Set(files);
    for (const [commit, changed] of this.history) {
      for (const file of changed) unchanged.delete(file);
      if (unchanged.size > 0 || !changed.some((file) => files.has(file))) continue;
      if (this.trialsLeft === 0) return undefined;
      this.trialsLeft -= 1;
      if (await holds(git, await withParts(git, commit, parts), work)) return commit;
    }
    return undefined;
  }

  async findParts(work: string): Promise<string[]> {
    const { git, tip } = this;
    const parts: string[] = [];
    const range = ["--topo-order", "--skip=1", `--max-count=${MOST_PARTS}`, `${tip}..${work}`];
    let left = await lines(git, "rev-list", ...range);
    for (let commit = left.shift(); commit; commit = left.shift()) {
      if (!(await this.find(commit))) continue;
      parts.push(commit);
      const covered = await lines(git, "rev-list", `${tip}..${commit}`);
      left = left.filter((other) => !covered.includes(other));
    }
    return parts;
  }
}

/** Handback's own squashes are on record, so one counts for the earlier commits of its work too. */
async function findSquashedParts(git: Git, tip: string, work: string): Promise<string[]> {
  const squashed = await squashedInto(git, tip, work);
  if (squashed.length === 0) return [];
  const shared = await lines(git, "merge-base", "--all", work, tip, ...squashed);
  const forks = await lines(git, "merge-base", "--all", work, tip);
  return shared.filter((commit) => !forks.includes(commit));
}

/** `git` must be guarded. `recorded` is a commit in which the same work was seen to have landed. */
export async function findLanding(git: Git, tip: string, work: string, recorded?: string): Promise<Landing> {
  if (recorded && (await git.contains(tip, recorded))) return { at: recorded, parts: [] };
  const fork = (await git.attempt("merge-base", tip, work)).output.trim();
  if (!fork) return { parts: [] };
  if (fork === work || (await holds(git, tip, work))) return { at: tip, parts: [] };
  if (fork === tip) return { parts: [] };
  const known = await findSquashedParts(git, tip, work);
  if (known.includes(work)) return { at: tip, parts: [] };
  // Git's own message for a squash names the commits, even where the user had to resolve conflicts.
  const [squash] = await lines(git, "rev-list", "--basic-regexp", `--grep=^commit ${work}$`, `${fork}..${tip}`);
  if (squash) return { at: squash, parts: [] };
  const search = new HistorySearch(git, tip, await readHistory(git, fork, tip));
  const whole = await search.find(work);
  if (whole) return { at: whole, parts: [] };
  const parts = [...new Set([...known, ...(await search.findParts(work))])];
  const rest = parts.length > 0 ? await search.find(work, parts) : undefined;
  return rest ? { at: rest, parts: [] } : { parts };
}
