/** Commits what an agent left uncommitted, so that another task can build on it, and says when its files must be left alone. */
import { Refusal } from "@handback/protocol/refusal";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { SessionRecord } from "../sessions/records.ts";
import { isWithin } from "../store/project-folders.ts";
import { adoptCommit, whyNotCommit, writeCommit } from "./commit.ts";
import { type ComparisonParts, findComparison, withScratch } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

const MID_TURN: SessionRecord["activity"][] = ["working", "waiting_permission", "waiting_answer"];

/** Its agent has a process, and has not handed back. */
export function isAtWork({ state, process }: SessionRecord): boolean {
  return isActive(state) && process !== "ended";
}

/** Files must not change under an agent, nor under a command that waits for its permission. */
export function checkNobodyAtWork({ records }: ComparisonParts, sessionId: string): void {
  const worktreeId = records.get(sessionId)?.worktreeId;
  const isMidTurn = ({ process, activity }: SessionRecord): boolean =>
    process === "launching" || (process === "live" && MID_TURN.includes(activity));
  if (!records.list().some((record) => record.worktreeId === worktreeId && isMidTurn(record))) return;
  throw new Refusal("conflict", "Nothing was changed. An agent is at work in that worktree. Wait for its turn to end.");
}

/** It needs the repository's turn. Answers false if a task's agent is still at work in that worktree, or none ran there. */
export async function commitWork(parts: ComparisonParts, path: string): Promise<boolean> {
  const worktreeId = await parts.repositories.worktreeIdAt(path);
  const sessions = parts.records
    .list()
    .filter((record) => record.brief && record.worktreeId === worktreeId && isWithin(path, record.folder));
  const [session] = sessions;
  if (!session || sessions.some(isAtWork)) return false;
  const comparison = await findComparison(parts, session.sessionId);
  const snapshot = await withScratch(parts.paths.reviews, (scratch) => takeSnapshot(comparison, scratch));
  const problem =
    whyNotCommit(comparison, snapshot) ??
    (await whyWorkIsUnfit(comparison, snapshot, "commit")) ??
    (await adoptCommit(comparison, snapshot, await writeCommit(comparison, snapshot)));
  if (problem) throw new Refusal("conflict", problem);
  return true;
}
