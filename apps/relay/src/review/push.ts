/** Pushes a session's branch or its base with the user's own git, and opens a pull request with their `gh`. */

import { isDeepStrictEqual } from "node:util";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { Remote } from "@handback/protocol/review/changes";
import type { BaseRoute, PushRoute } from "@handback/protocol/review/channel";
import { quoted } from "@handback/protocol/shell-word";
import { findProgram } from "../programs/find-program.ts";
import { pushHookArguments } from "../worktrees/hooks.ts";
import { adoptCommit, whyNotCommit, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { checkAsShown, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";
import { PROGRAM_MILLISECONDS, type Ran, runAsUser } from "./user-program.ts";

type PushRequest = Omit<ActionOf<"push">, "type" | "project" | "sessionId">;

/** gh's exit code for a missing sign-in. */
const GH_SIGNED_OUT = 4;

const PUSH = ["push", "--porcelain", "--no-follow-tags", "--"];
const BEHIND = /^!\t.*\[rejected\]/m;
const PUSH_FAILURES: [RegExp, string][] = [
  [BEHIND, "The remote's branch has commits that this one lacks, and Handback never forces a push."],
  [/^!\t.*\[remote rejected\]/m, "The remote declined the push."],
  [
    /terminal prompts disabled|Authentication failed|Permission denied|Host key verification failed/,
    "Git could not sign in to the remote without asking you.",
  ],
  [/Could not read from remote repository|unable to access/, "Git could not reach the remote."],
];

function findGh({ environment }: Comparison): string | undefined {
  return findProgram("gh", { PATH: environment.PATH ?? "" });
}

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

async function routeTo({ work: { git } }: Comparison, name: string, earlier: string[]): Promise<BaseRoute> {
  const addresses = await git.run("remote", "get-url", "--push", "--all", "--", name);
  const address = addresses.replace(/\/\/[^/\n]*@/g, "//").replaceAll("\n", ", ");
  const earlierCommits = Number(await git.run("rev-list", "--count", ...earlier, "--not", `--remotes=${name}`, "--"));
  return { remote: { name, address }, earlierCommits };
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
  return { ...(await routeTo(comparison, name, forks)), branch, hasGh: findGh(comparison) !== undefined };
}

/** Where the base would be pushed after a merge. Null if there is no remote. */
export async function findBaseRoute(comparison: Comparison, target: string): Promise<BaseRoute | null> {
  const name = await chooseRemote(comparison, target, target);
  return name ? routeTo(comparison, name, [`refs/heads/${target}`]) : null;
}

function whyPushFailed({ status, printed }: Ran): string {
  if (status === null) return `The push took more than ${PROGRAM_MILLISECONDS / 60_000} minutes and was ended.`;
  return PUSH_FAILURES.find(([sign]) => sign.test(printed))?.[1] ?? "The push failed, perhaps in a pre-push hook.";
}

/** The branch here moves only once the remote has the commit. */
export async function pushWork(
  comparison: Comparison,
  request: PushRequest,
  scratch: string,
): Promise<{ commit: string; remark: string }> {
  const { shown, branch, remote } = request;
  const snapshot = await takeSnapshot(comparison, scratch);
  checkAsShown(snapshot, shown, request.target);
  const route = await findPushRoute(comparison, snapshot);
  if (typeof route === "string") throw new Refusal("conflict", `Nothing was changed. ${route}`);
  if (route.branch !== branch || !isDeepStrictEqual(route.remote, remote)) {
    throw new Refusal("conflict", "Nothing was changed: the branch or its remote is no longer what was shown.");
  }
  const commit = await writeCommit(comparison, snapshot);
  const folder = comparison.work.top;
  const args = [...PUSH, remote.name, `${commit}:refs/heads/${branch}`];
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
  const args = [...PUSH, remote.name, `refs/heads/${target}:refs/heads/${target}`];
  const ran = await runAsUser("git", args, { folder, environment }).catch(() => ({ status: 1, printed: "" }));
  if (ran.status === 0) return undefined;
  const line = ["git", "-C", folder, "push", "--", remote.name, target].map(quoted).join(" ");
  const mend = BEHIND.test(ran.printed) ? `Pull those into ${target}, and then run` : "To push it yourself, run";
  return `The merge stands, but ${target} was not pushed. ${whyPushFailed(ran)} ${mend}:\n${line}`;
}

export async function openPullRequest(
  comparison: Comparison,
  { branch, target, title, body }: PushRequest,
): Promise<{ url: string } | { problem: string }> {
  const gh = findGh(comparison);
  if (!gh)
    return { problem: "There is no gh on this computer. Install the GitHub CLI, or open the pull request yourself." };
  const folder = comparison.work.top;
  const args = ["pr", "create", `--head=${branch}`, `--base=${target}`];
  const options = { folder, environment: comparison.environment, input: body };
  const { status, printed } = await runAsUser(gh, [...args, `--title=${title}`, "--body-file=-"], options);
  // For a branch that has one already, gh fails and names it.
  const url = /^https?:\/\/[\w.:-]+\/[\w./-]+\/pull\/\d+$/m.exec(printed)?.[0];
  if (url && url.length <= LIMITS.url && (status === 0 || printed.includes("already exists"))) return { url };
  if (status === GH_SIGNED_OUT)
    return { problem: "gh is not signed in, so it opened no pull request. Run:\ngh auth login" };
  const line = `cd ${quoted(folder)} && gh ${args.map(quoted).join(" ")}`;
  return { problem: `gh opened no pull request. To see why, run:\n${line}` };
}
