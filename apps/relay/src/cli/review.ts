/** `handback diff` and `merge`: review and land a task's work from this computer's terminal. */
import { describeMerge } from "@handback/protocol/checks/merge-rules";
import { mergeAction } from "@handback/protocol/commands/order";
import { parseInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import type { FileVersion, Overview } from "@handback/protocol/review/channel";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { count } from "@handback/protocol/wording";
import { revealed } from "../printable.ts";
import type { DeliveredMerge } from "../review/deliver-merge.ts";
import type { Diff } from "../review/read-diff.ts";
import { askYesOrNo, commandLine, type JsonOption, show, warn } from "./context.ts";
import { withRelay } from "./relay-client.ts";
import { findSession } from "./sessions.ts";

export interface MergeOptions extends JsonOption {
  squash?: boolean;
  message?: string;
  push?: boolean;
  anyway?: boolean;
  withdraw?: boolean;
  yes?: boolean;
}

const MODES: Record<FileVersion["kind"], string> = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
};

function formatFile({ path, oldPath, status, before, after, lines, patch }: Diff["files"][number]): string {
  const [oldMode, newMode] = [before, after].map((side) => side && MODES[side.kind]);
  const names = `--- ${before ? `a/${oldPath}` : "/dev/null"}\n+++ ${after ? `b/${path}` : "/dev/null"}`;
  const submodule = (sign: string, side: FileVersion | null): string | false =>
    side?.kind === "submodule" && `${sign}Subproject commit ${side.id}`;
  return [
    `diff --git a/${oldPath} b/${path}`,
    !before && `new file mode ${newMode}`,
    !after && `deleted file mode ${oldMode}`,
    before && after && oldMode !== newMode && `old mode ${oldMode}\nnew mode ${newMode}`,
    status === "renamed" && `rename from ${oldPath}\nrename to ${path}`,
    patch === null &&
      (lines ? "This file's changes are too large to show." : "This file is binary or too large to show."),
    patch && `${names}\n${patch.replace(/\n$/, "")}`,
    submodule("-", before),
    submodule("+", after),
  ]
    .filter(Boolean)
    .join("\n");
}

function summarize({ branch, target, isInPlace }: Overview, { files, added, removed }: Overview["totals"]): string {
  const route = isInPlace ? "In the folder itself" : `${branch ?? "A detached HEAD"} → ${target ?? "a detached HEAD"}`;
  return `${route}: ${count(files, "file")}, +${added} −${removed}.`;
}

/** Only the diff goes to standard output. */
export async function diff(task: string, options: JsonOption & { all?: boolean }): Promise<void> {
  const { sessionId } = await findSession(task);
  const patches = options.all ? "whole" : "own";
  const { overview, files } = await withRelay((relay) => relay.call("diff", { sessionId, patches }));
  const { branch, target, whole, caveats, mergeWarnings, mergeObstacle } = overview;
  const { totals } = (options.all && whole) || overview;
  const notes = [
    ...caveats,
    ...mergeWarnings,
    whole &&
      !options.all &&
      `To see everything that Merge would bring: ${commandLine(`diff ${shortId(sessionId)} --all`)}`,
    totals.files > files.length && `This leaves out ${count(totals.files - files.length, "file")}.`,
    mergeObstacle?.conflicts.length && mergeObstacle.reason,
  ].filter((note) => typeof note === "string");
  if (options.json) return show(options, { branch, base: target, totals, files, notes }, "");
  // Tabs stay, and whatever else a terminal would obey or hide is spelled out, carriage returns included.
  for (const file of files) process.stdout.write(`${revealed(formatFile(file).replaceAll("\r", "\\r"))}\n`);
  warn(revealed([summarize(overview, totals), ...notes].join("\n")));
}

async function awaitLanding(sessionId: string): Promise<DeliveredMerge> {
  warn("The merged result is checked first, and lands if it passes. That goes on if you press Ctrl-C.");
  const merge = await withRelay((relay) => relay.call("awaitMerge", sessionId));
  if (merge.landed) return merge.landed;
  throw new Refusal("conflict", describeMerge(merge));
}

export async function merge(task: string, options: MergeOptions): Promise<void> {
  const { sessionId, project, live, activity } = await findSession(task);
  if (options.withdraw) {
    const answer = await withRelay((relay) => relay.call("withdrawMerge", sessionId));
    return show(options, answer, "The merge is withdrawn.");
  }
  const { overview } = await withRelay((relay) => relay.call("diff", { sessionId, patches: "none" }));
  const { shown, target, mergeObstacle, baseRoute, whole } = overview;
  if (mergeObstacle) throw new Refusal("conflict", `Nothing was changed. ${mergeObstacle.reason}`);
  if (options.push && !baseRoute) throw new Refusal("conflict", "Nothing was changed. There is no remote to push to.");
  const { squash, message, anyway } = options;
  const route = options.push ? baseRoute : null;
  const pushTo = route?.remote;
  const action = parseInput(mergeAction, {
    type: "merge",
    project,
    sessionId,
    shown,
    target,
    squash,
    message,
    pushTo,
    anyway,
  });
  const notes = [
    summarize(overview, (whole ?? overview).totals),
    anyway && "It is merged whatever its checks say.",
    overview.hasUncommitted && "What is uncommitted is committed first.",
    live && activity === "working" && "The agent is still at work.",
    ...overview.caveats,
    ...overview.commitCaveats,
    ...overview.mergeWarnings,
    route && `${target} is then pushed to ${route.remote.address}.`,
    route?.earlierCommits && `That also sends ${count(route.earlierCommits, "earlier commit")}.`,
  ].filter((note) => typeof note === "string");
  warn(revealed(notes.join("\n")));
  if (!options.yes) {
    if (!process.stdin.isTTY || options.json) throw new Refusal("refused", "Nothing was changed. To merge, add: --yes");
    if (!(await askYesOrNo(squash ? "Squash and merge it?" : "Merge it?")))
      throw new Refusal("refused", "Nothing was changed.");
  }
  const result = await withRelay((relay) => relay.call("merge", action));
  const { commit, remark, pushProblem } = "commit" in result ? result : await awaitLanding(sessionId);
  const isPushed = pushTo !== undefined && !pushProblem;
  const text = `Merged ${shortId(commit)} into ${target}${isPushed ? `, and pushed that to ${pushTo.name}` : ""}. ${remark}`;
  show(options, { commit, base: target, pushed: isPushed, remark }, text.trim());
  if (pushProblem) throw new Refusal("conflict", pushProblem);
}
