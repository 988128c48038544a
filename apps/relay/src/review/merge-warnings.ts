/** What a person should know before they merge, though it does not stop them. */
import { LIMITS } from "@handback/protocol/limits";
import { count } from "@handback/protocol/wording";
import type { Git } from "../worktrees/git.ts";
import { someOf } from "./names.ts";
import type { Snapshot } from "./snapshot.ts";

const OPENING = /^<{7}( |\r?$)/m;
const CLOSING = /^>{7}( |\r?$)/m;

/** Raw paths of the files to which the work adds both ends of a conflict. */
async function findConflictMarkers(git: Git, { base, tree }: Snapshot): Promise<string[]> {
  const options = ["-r", "-z", "-M", "--raw", "--no-abbrev", "--no-textconv", "--pickaxe-regex", "-S^<<<<<<<"];
  const fields = await git.rawFields(["diff-tree", ...options, "--diff-filter=d", base, tree]);
  const paths: string[] = [];
  for (let read = 0; fields.length > 0 && read < LIMITS.list; read += 1) {
    const [, , , id = "", status = ""] = (fields.shift() ?? "").split(" ");
    const path = fields.splice(0, status.startsWith("R") ? 2 : 1).at(-1) ?? "";
    const text = (await git.attemptBytes(["cat-file", "blob", id])).output.toString("latin1");
    if (OPENING.test(text) && CLOSING.test(text)) paths.push(path);
  }
  return paths;
}

export async function mergeWarnings(git: Git, snapshot: Snapshot): Promise<string[]> {
  const { base, ownBase, target, targetHead, prerequisites, upstream } = snapshot;
  const [markers, upstreamCommits] = await Promise.all([
    findConflictMarkers(git, snapshot),
    upstream && git.run("rev-list", "--count", upstream.commit, "--not", targetHead, "--"),
  ]);
  const isUnexplained = base !== ownBase && prerequisites.length === 0 && !upstream;
  return [
    prerequisites.length > 0 &&
      `Merge also brings the work of ${prerequisites.join(", ")}, which has not been reviewed and merged into ${target}.`,
    upstream &&
      `Merge also brings ${count(Number(upstreamCommits), "commit")} of ${upstream.name}, which ${target} lacks.`,
    isUnexplained && `Merge also brings commits from before the task began, which ${target} lacks.`,
    markers.length > 0 && `There are conflict markers in ${someOf(markers)}.`,
  ].filter((warning) => typeof warning === "string");
}
