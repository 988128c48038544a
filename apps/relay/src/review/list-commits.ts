/** The commits of a session's own work, as a reviewer is shown them. */
import { LIMITS } from "@handback/protocol/limits";
import type { ListedCommit } from "@handback/protocol/review/channel";
import type { Comparison } from "./comparison.ts";
import { findBase } from "./snapshot.ts";

export async function listCommits(comparison: Comparison, head: string): Promise<ListedCommit[]> {
  const { forks } = await findBase(comparison);
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an%x00%s"];
  const order = ["--topo-order", "--reverse", `--max-count=${LIMITS.diffCommits}`];
  const listing = await comparison.work.git.run("rev-list", ...format, ...order, head, "--not", ...forks, "--");
  return listing
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [id = "", author = "", subject = ""] = line.split("\0");
      return { id, author: author.slice(0, LIMITS.name), subject: subject.slice(0, LIMITS.title) };
    });
}
