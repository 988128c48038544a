/** Pushes a session's branch or its base with the user's own git. */

import { isDeepStrictEqual } from "node:util";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { parseRemoteAddress } from "@handback/protocol/pull-requests/address";
import { Refusal } from "@handback/protocol/refusal";
import type { Remote } from "@handback/protocol/review/changes";
import type { BaseRoute, PushRoute } from "@handback/protocol/review/channel";
import { quoted } from "@handback/protocol/shell-word";
import { isTaskBranch } from "@handback/protocol/worktrees/branch-names";
import { pushHookArguments } from "../worktrees/hooks.ts";
import { adoptCommit, whyNotCommit, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { checkAsShown, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";
import { findGh, PROGRAM_MILLISECONDS, type Ran, runAsUser } from "./user-program.ts";

type PushRequest = Omit<ActionOf<"push">, "type" | "project" | "sessionId">;

const PUSH = ["push", "--porcelain", "--no-follow-tags"];
const BEHIND = /^!\t.*\[rejected\]/m;
const PUSH_FAILURES: [RegExp, string][] = [
  [/^!\t.*\(stale info\)/m, "The remote's branch is no longer at the commit that was shown. Fetch it, and look again."],
  [BEHIND, "The remote's branch has commits that this one lacks."],
  [/^!\t.*\[remote rejected\]/m, "The remote declined the push."],
  [
    /terminal prompts disabled|Authentication failed|Permission denied|Host key verification failed/,
    "Git could not sign in to the remote without asking you.",
  ],
  [/Could not read from remote repository|unable to access/, "Git could not reach the remote."],
];

/** As git would choose, but for a branch that has no remote of its own yet. */
async function chooseRemote({ work }: Comparison, branch: string, target: string): Promise<string | undefined> {
  const settings = new Map((await work.git.readSettings()).map(({ key, value }) => [key, value]));
  const keys = [
    `branch.${branch}.pushremote`,
    "remote.pushdefault",
    `branch.${branch}.remote`,
    `branch.${target}.remote`,
  ];
  const remotes = (await work.git.run("remote")).split("\n").filter(Boolean);
  const candidates = [...keys.map((key) => settings.get(key)), "origin", remotes.length === 1 ? remotes[0] : undefined];
  return candidates.find((name) => name !== undefined && remotes.includes(name));
}

async function describeRemote({ work: { git } }: Comparison, name: string, ...which: string[]): Promise<Remote> {
  const addresses = await git.run("remote", "get-url", ...which, "--", name);
  return { name, address: addresses.replace(/\/\/[^/\n]*@/g, "//").replaceAll("\n", ", ") };
}

/** As gh would choose: its default repository, else `upstream`, else the target's remote. Undefined unless `pushed` is a fork of it. */
async function findUpstream(comparison: Comparison, pushed: Remote, target: string): Promise<Remote | undefined> {
  const fork = parseRemoteAddress(pushed.address);
  if (!fork) return undefined;
  const settings = await comparison.work.git.readSettings();
  const resolved = settings.find(({ key, value }) => key.endsWith(".gh-resolved") && value === "base");
  const name = [
    resolved?.key.slice("remote.".length, -".gh-resolved".length),
    "upstream",
    settings.findLast(({ key }) => key === `branch.${target}.remote`)?.value,
  ].find((each) => settings.some(({ key }) => key === `remote.${each}.url`));
  const upstream = name === undefined ? undefined : await describeRemote(comparison, name);
  const parent = upstream && parseRemoteAddress(upstream.address);
  return parent && parent.owner.toLowerCase() !== fork.owner.toLowerCase() ? upstream : undefined;
}

/** Only a task's own branch is ever replaced. */
async function findDivergence(
  { work: { git } }: Comparison,
  name: string,
  branch: string,
  head: string,
): Promise<PushRoute["diverged"]> {
  const commit = isTaskBranch(branch) ? await git.resolve(`refs/remotes/${name}/${branch}`) : undefined;
  if (!commit || (await git.contains(head, commit))) return undefined;
  const options = ["--cherry-pick", "--right-only", "--no-merges", "--no-commit-header", "--format=%an: %s"];
  return {
    commit,
    lost: (await git.run("rev-list", ...options, `${head}...${commit}`, "--")).split("\n").filter(Boolean),
  };
}

async function routeTo(comparison: Comparison, name: string, earlier: string[]): Promise<BaseRoute> {
  const { git } = comparison.work;
  const earlierCommits = Number(await git.run("rev-list", "--count", ...earlier, "--not", `--remotes=${name}`, "--"));
  return { remote: await describeRemote(comparison, name, "--push", "--all"), earlierCommits };
}

/** Or why there is none. */
export async function findPushRoute(comparison: Comparison, snapshot: Snapshot): Promise<PushRoute | string> {
  const { branch, target, forks } = snapshot;
  if (isInPlace(comparison)) return "The session has no branch of its own to push.";
  if (!branch) return "The session's worktree has a detached HEAD, so there is no branch to push.";
  if (!target)
    return `${comparison.target.top} has a detached HEAD. Check out the branch that the pull request is for.`;
  const reason = whyNotCommit(comparison, snapshot) ?? (await whyWorkIsUnfit(comparison, snapshot, "push"));
  if (reason) return reason;
  const name = await chooseRemote(comparison, branch, target);
  if (!name)
    return `The repository has no remote to push to. Add one:\ngit -C ${quoted(comparison.target.top)} remote add origin URL`;
  const route = await routeTo(comparison, name, forks);
  return {
    ...route,
    branch,
    hasGh: findGh(comparison.environment) !== undefined,
    upstream: await findUpstream(comparison, route.remote, target),
    diverged: await findDivergence(comparison, name, branch, snapshot.head),
  };
}

/** Where the base would be pushed after a merge. Null if there is no remote. */
export async function findBaseRoute(comparison: Comparison, target: string): Promise<BaseRoute | null> {
  const name = await chooseRemote(comparison, target, target);
  return name ? routeTo(comparison, name, [`refs/heads/${target}`]) : null;
}

function whyPushFailed({ status, printed }: Omit<Ran, "output">): string {
  if (status === null) return `The push took more than ${PROGRAM_MILLISECONDS / 60_000} minutes and was ended.`;
  return PUSH_FAILURES.find(([sign]) => sign.test(printed))?.[1] ?? "The push failed, perhaps in a pre-push hook.";
}

/** The branch here moves only once the remote has the commit. */
export async function pushWork(
  comparison: Comparison,
  request: PushRequest,
  scratch: string,
): Promise<{ commit: string; remark: string }> {
  const { shown, branch, remote, upstream, lease } = request;
  const snapshot = await takeSnapshot(comparison, scratch);
  checkAsShown(snapshot, shown, request.target);
  const route = await findPushRoute(comparison, snapshot);
  if (typeof route === "string") throw new Refusal("conflict", `Nothing was changed. ${route}`);
  const isSameRemote = isDeepStrictEqual([route.remote, route.upstream], [remote, upstream]);
  if (route.branch !== branch || !isSameRemote || (lease && lease !== route.diverged?.commit)) {
    throw new Refusal("conflict", "Nothing was changed: the branch or its remote is no longer what was shown.");
  }
  const commit = await writeCommit(comparison, snapshot);
  const folder = comparison.work.top;
  const force = lease ? [`--force-with-lease=refs/heads/${branch}:${lease}`] : [];
  const args = [...PUSH, ...force, "--", remote.name, `${commit}:refs/heads/${branch}`];
  const ran = await runAsUser("git", [...(await pushHookArguments(comparison.repository.git)), ...args], {
    folder,
    environment: comparison.environment,
  });
  if (ran.status !== 0) {
    const line = ["git", "-C", folder, "push", "--dry-run", "--", remote.name, branch].map(quoted).join(" ");
    throw new Refusal("conflict", `${whyPushFailed(ran)} Nothing was changed here. For git's own words, run:\n${line}`);
  }
  return { commit, remark: await adoptCommit(comparison, shown, commit) };
}

export async function checkBaseRoute(comparison: Comparison, target: string, remote: Remote): Promise<void> {
  if (isDeepStrictEqual((await findBaseRoute(comparison, target))?.remote, remote)) return;
  throw new Refusal("conflict", `Nothing was changed: the remote of ${target} is no longer what was shown.`);
}

/** Pushes the base from the user's own folder, after a merge. Returns why it could not, if so. */
export async function pushBase(comparison: Comparison, target: string, remote: Remote): Promise<string | undefined> {
  const { environment } = comparison;
  const folder = comparison.target.top;
  const args = [...PUSH, "--", remote.name, `refs/heads/${target}:refs/heads/${target}`];
  const ran = await runAsUser("git", args, { folder, environment }).catch(() => ({ status: 1, printed: "" }));
  if (ran.status === 0) return undefined;
  const line = ["git", "-C", folder, "push", "--", remote.name, target].map(quoted).join(" ");
  const mend = BEHIND.test(ran.printed) ? `Pull those into ${target}, and then run` : "To push it yourself, run";
  return `The merge stands, but ${target} was not pushed. ${whyPushFailed(ran)} ${mend}:\n${line}`;
}
