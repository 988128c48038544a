/** The branches that a task can start from, and how each stands to its upstream as that was last fetched. */
import { LIMITS } from "@handback/protocol/limits";
import type { BaseBranch } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { isBranchName, isTaskBranch } from "@handback/protocol/worktrees/branch-names";
import type { Git } from "./git.ts";
import type { Branch } from "./list.ts";
import { parseBranch } from "./names.ts";

/** The whole name of each local branch's upstream, or "" if it has none. */
export async function readUpstreams(git: Git): Promise<Map<string, string>> {
  const output = await git.run("for-each-ref", "--format=%(refname:lstrip=2) %(upstream)", "refs/heads");
  return new Map(output.split("\n").map((line) => line.split(" ") as [string, string]));
}

export function refOf({ name, remote }: Branch): string {
  return `refs/${remote ? "remotes" : "heads"}/${name}`;
}

/** The local branch of that name or else, a remote's: the only one, or origin's. */
export function findBase(branches: Branch[], typed: string): Branch {
  const name = parseBranch(typed);
  const named = branches.filter(({ localName }) => localName === name);
  const found =
    named.find(({ remote }) => !remote || named.length === 1) ?? named.find((each) => each.name === `origin/${name}`);
  if (found) return found;
  if (named.length > 1) {
    const mend = `Make a local branch from one of them: ${named.map((each) => each.name).join(", ")}.`;
    throw new Refusal("conflict", `Several remotes have a branch ${name}. ${mend}`);
  }
  const remotes = branches.find((each) => each.remote && each.name === name);
  const mend = remotes
    ? `That is a remote's. Give ${remotes.localName} as the base, and start from its upstream.`
    : "If a remote has it, run `git fetch` in the project's folder. Otherwise choose another base.";
  throw new Refusal("not_found", `This computer's repository has no branch ${name} to use as the base. ${mend}`);
}

/** Takes the names of local branches, or of those that only a remote has. */
export async function describeBases(git: Git, branches: Branch[], names: string[]): Promise<BaseBranch[]> {
  const upstreams = await readUpstreams(git);
  const commits = new Map(branches.map((branch) => [refOf(branch), branch.commit]));
  // Counting walks the history, so git is asked only about those that differ from their upstream.
  const differing = names
    .filter((name) => ![undefined, commits.get(`refs/heads/${name}`)].includes(commits.get(upstreams.get(name) ?? "")))
    .map((name) => `refs/heads/${name}`);
  const format = "--format=%(refname:lstrip=2) %(upstream:lstrip=2) %(upstream:track)";
  const lines = differing.length > 0 ? (await git.run("for-each-ref", format, ...differing)).split("\n") : [];
  return names.map((name) => {
    const line = lines.find((each) => each.startsWith(`${name} `)) ?? "";
    const [, upstream = "", ahead = 0, behind] = / (\S+) \[(?:ahead (\d+), )?behind (\d+)\]$/.exec(line) ?? [];
    if (!isBranchName(upstream)) return { name };
    return { name, lag: { upstream, ahead: Number(ahead), behind: Number(behind) } };
  });
}

/** Those to offer: `first` if it exists, then local branches, then the remotes'. */
export function listBases(git: Git, branches: Branch[], first: string | undefined): Promise<BaseBranch[]> {
  const rank = ({ localName, remote }: Branch): number => (localName === first ? 0 : remote ? 2 : 1);
  const names = [...branches]
    .sort((one, other) => rank(one) - rank(other))
    .map(({ localName }) => localName)
    .filter((name) => isBranchName(name) && (name === first || !isTaskBranch(name)));
  return describeBases(git, branches, [...new Set(names)].slice(0, LIMITS.list));
}

/** Whether work that was begun for the branch at `oldBase` holds commits of that branch which `tip` lacks. */
export async function bringsOtherBase(
  git: Git,
  work: { commit: string; oldBase: string; start?: string | undefined },
  tip: string,
): Promise<boolean> {
  const fork = (await git.attempt("merge-base", work.oldBase, work.commit)).output.trim();
  // Once the work has been merged there, only its start tells its own commits from the others.
  return fork !== "" && !(await git.contains(tip, fork === work.commit ? (work.start ?? fork) : fork));
}
