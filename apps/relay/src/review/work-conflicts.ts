/** Finds the sessions whose work merges cleanly alone but not together. The server is told which, and nothing of the code. */
import { dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import { runOf, type SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import type { Git } from "../worktrees/git.ts";
import { findLanding, withParts } from "../worktrees/landing.ts";
import { type ComparisonParts, divertObjects, findComparison, withScratch } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";

type Parts = ComparisonParts & { outboxSender: Reporter; log: Log };

/** The base as it would be with one session's work in it. */
interface Trial {
  git: Git;
  tip: string;
  commit: string;
}

/** What a session's work changes, and where it would go. */
interface Footprint {
  destination: string;
  files: Set<string>;
  folders: Set<string>;
}

/** Undefined for work that cannot be merged even alone. */
async function tryMerge(parts: Parts, record: SessionRecord, scratch: string): Promise<Trial | undefined> {
  const comparison = await divertObjects(await findComparison(parts, record.sessionId), scratch);
  const { git } = comparison.target;
  const { head, tree, hasUncommitted, targetHead: tip } = await takeSnapshot(comparison, scratch);
  const work = hasUncommitted ? await git.commit(tree, [head], "Uncommitted work") : head;
  const base = await withParts(git, tip, (await findLanding(git, tip, work)).parts);
  const { status, output } = await git.attempt("merge-tree", "--write-tree", "--no-messages", base, work);
  return status === 0 ? { git, tip, commit: await git.commit(output.trim(), [base, work], "Trial merge") } : undefined;
}

async function footprintOf({ git, tip, commit }: Trial, { base }: SessionRecord): Promise<Footprint> {
  const files = new Set(await git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", tip, commit));
  const folders = new Set<string>();
  for (const file of files)
    for (let folder = dirname(file); folder !== "."; folder = dirname(folder)) folders.add(folder);
  return { destination: `${git.folder} ${base ?? ""}`, files, folders };
}

function mayConflict(one: Footprint, other: Footprint): boolean {
  const meets = ({ files }: Footprint, them: Footprint): boolean =>
    [...files].some((file) => them.files.has(file) || them.folders.has(file));
  return one.destination === other.destination && (meets(one, other) || meets(other, one));
}

/** Changes whenever the session's work does. */
function versionOf({ sessionId, seenWork }: SessionRecord): string {
  return `${sessionId} ${seenWork?.head} ${seenWork?.tree}`;
}

/** What has been worked out for one project, so that a hand-back costs git only for the pairs that it is in. */
interface Findings {
  footprints: Map<string, Footprint>;
  pairs: Map<string, boolean>;
}

export class WorkConflicts implements Subscriber {
  readonly name = "conflicts";
  readonly followUp: Subscriber["followUp"] = {
    handed_back: (record) => this.review(record),
    ended: (record) => this.review(record),
  };
  private readonly inTurn = pLimit(1);
  private readonly waiting = new Map<string, Promise<void>>();
  private readonly findings = new Map<string, Findings>();

  constructor(private readonly parts: Parts) {}

  /** For when that session's work or state has changed. It never fails. */
  review({ project: { id } }: SessionRecord): Promise<void> {
    const review =
      this.waiting.get(id) ??
      this.inTurn(() => {
        this.waiting.delete(id);
        return this.mark(id);
      }).catch((error: unknown) => this.logFault(error));
    this.waiting.set(id, review);
    return review;
  }

  /** Each task's latest session, if it has paused with work that could be merged. The server knows which are in review. */
  private candidatesAmong(records: SessionRecord[]): SessionRecord[] {
    const latest = new Map(records.toReversed().map((record) => [record.brief?.id, record]));
    return records
      .filter((record) => record.brief && latest.get(record.brief.id) === record)
      .filter(({ state, process }) => state === "finished" || process === "ended")
      .filter(({ standing }) => standing?.worktreeState === "present")
      .filter(({ standing }) => standing?.workState === "unmerged" || standing?.workState === "pushed")
      .slice(0, LIMITS.queuedTasks);
  }

  private async mark(projectId: string): Promise<void> {
    const { records, outboxSender, paths } = this.parts;
    const all = records
      .list()
      .filter(({ project, sessionId }) => project.id === projectId && !records.isOfEndedPairing(sessionId));
    const candidates = this.candidatesAmong(all);
    const pairs =
      candidates.length < 2
        ? []
        : await withScratch(paths.reviews, (scratch) => this.find(projectId, candidates, scratch));
    for (const record of all) {
      const sessionIds = pairs
        .filter((pair) => pair.includes(record.sessionId))
        .flatMap((pair) => pair.filter((id) => id !== record.sessionId))
        .sort();
      if (records.get(record.sessionId) !== record || isDeepStrictEqual(sessionIds, record.conflictsWith ?? []))
        continue;
      outboxSender.report({ type: "conflicts", ...runOf(record), sessionIds });
      records.change(record, { conflictsWith: sessionIds });
    }
  }

  /** The ids of each two that conflict. */
  private async find(projectId: string, candidates: SessionRecord[], scratch: string): Promise<string[][]> {
    const known = this.findings.get(projectId);
    const found: Findings = { footprints: new Map(), pairs: new Map() };
    const trials = new Map<SessionRecord, Trial | undefined>();
    const trialOf = async (record: SessionRecord): Promise<Trial | undefined> => {
      if (!trials.has(record))
        trials.set(record, await tryMerge(this.parts, record, scratch).catch((error: unknown) => this.logFault(error)));
      return trials.get(record);
    };
    const conflict = async (one: SessionRecord, other: SessionRecord): Promise<boolean> => {
      const [first, second] = [await trialOf(one), await trialOf(other)];
      if (!first || !second) return false;
      return (
        (await first.git.attempt("merge-tree", "--write-tree", "--no-messages", first.commit, second.commit)).status ===
        1
      );
    };

    const earlier: { record: SessionRecord; version: string; footprint: Footprint }[] = [];
    const conflicting: string[][] = [];
    for (const record of candidates) {
      const version = versionOf(record);
      const trial = known?.footprints.has(version) ? undefined : await trialOf(record);
      const footprint = trial ? await footprintOf(trial, record) : known?.footprints.get(version);
      if (!footprint) continue;
      found.footprints.set(version, footprint);
      for (const other of earlier) {
        const pair = `${version} ${other.version}`;
        const conflicts =
          known?.pairs.get(pair) ?? (mayConflict(footprint, other.footprint) && (await conflict(record, other.record)));
        found.pairs.set(pair, conflicts);
        if (conflicts) conflicting.push([record.sessionId, other.record.sessionId]);
      }
      earlier.push({ record, version, footprint });
    }
    this.findings.set(projectId, found);
    return conflicting;
  }

  /** Where git refuses, the diff says why. */
  private logFault(error: unknown): undefined {
    if (!isRefusal(error)) this.parts.log(`Could not compare sessions' work with each other: ${messageOf(error)}`);
    return undefined;
  }
}
