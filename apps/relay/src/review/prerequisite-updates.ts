/** Marks the sessions whose prerequisites have moved on since they were built on them, and brings that new work in. */
import { isDeepStrictEqual } from "node:util";
import { hasSettled } from "@handback/protocol/checks/verdict";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { OutdatedPrerequisite } from "@handback/protocol/review/changes";
import pLimit from "p-limit";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import { requireTask, runOf, type SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { requireProject } from "../store/project-folders.ts";
import { findLanding, withParts } from "../worktrees/landing.ts";
import { listBranches } from "../worktrees/list.ts";
import { takeTurn } from "../worktrees/repository.ts";
import { findTaskBranch } from "../worktrees/task-branch.ts";
import { branchOf } from "./checkout.ts";
import { checkNobodyAtWork, commitWork, isAtWork } from "./commit-work.ts";
import {
  type Comparison,
  type ComparisonParts,
  divertObjects,
  findComparison,
  withScratch,
  worktreesOfTask,
} from "./comparison.ts";
import type { Merged } from "./merge.ts";
import { writeTree } from "./snapshot.ts";
import { updateFromPrerequisite } from "./update-from-base.ts";

type Parts = ComparisonParts & { outboxSender: Reporter; log: Log };

/** A prerequisite's work as it is now. `tree` includes what is uncommitted, and `top` is its worktree if it has one. */
type Work = { name: string; head: string; tree: string; top?: string };

function builtOnCommit({ origin }: Comparison, key: string): string | undefined {
  return origin?.prerequisites?.find(({ task }) => task === key)?.commit;
}

export class PrerequisiteUpdates implements Subscriber {
  readonly name = "prerequisites";
  readonly followUp: Subscriber["followUp"] = {
    launched: (record) => this.review(record),
    handed_back: (record) => this.review(record),
    checks_settled: (record) => this.review(record),
    ended: (record) => this.review(record),
  };
  private readonly inTurn = pLimit(1);
  /** What each dependent's marks were worked out from, so that most events in a long chain cost no git command. */
  private readonly reviewed = new WeakMap<SessionRecord, string>();

  constructor(private readonly parts: Parts) {}

  /** For when that session's work or state has changed. It never fails. */
  async review(record: SessionRecord): Promise<void> {
    const affected = this.withDependents(record);
    if (affected.length === 0) return;
    await this.inTurn(async () => {
      for (const dependent of affected) await this.mark(dependent).catch((error: unknown) => this.logFault(error));
    });
  }

  /** Updates that session and those built on it. One that cannot be updated is left as it is, and holds up no other. */
  bringIn(sessionId: string, onUpdated: (record: SessionRecord) => void): Promise<void> {
    return this.inTurn(async () => {
      const record = this.parts.records.get(sessionId);
      if (!record) throw new Refusal("not_found", "This computer no longer has a record of that session.");
      const problems: string[] = [];
      for (const dependent of this.withDependents(record)) {
        try {
          await this.update(dependent, onUpdated);
        } catch (error) {
          if (!isRefusal(error)) throw error;
          const problem = error.message.replace(/^Nothing was changed\. /, "");
          problems.push(`${requireTask(dependent).key} still lacks new work. ${problem}`);
        }
      }
      if (problems.length > 0) {
        const mend = "For a conflict, request changes and have the agent merge that branch.";
        throw new Refusal("conflict", [...problems, mend].join(" "));
      }
    });
  }

  /** Those of them that were built on anything. A worktree inherits what its prerequisites were built on, which gives the order. */
  private withDependents({ sessionId, project, brief }: SessionRecord): SessionRecord[] {
    const { records } = this.parts;
    if (!brief) return [];
    return records
      .list()
      .filter((other) => other.project.id === project.id && other.builtOn?.length)
      .filter((other) => other.sessionId === sessionId || other.builtOn?.includes(brief.key))
      .filter((other) => this.latestOf(other, requireTask(other).key) === other)
      .filter((other) => !records.isOfEndedPairing(other.sessionId))
      .sort((one, other) => (one.builtOn?.length ?? 0) - (other.builtOn?.length ?? 0));
  }

  private latestOf({ project }: SessionRecord, key: string): SessionRecord | undefined {
    return this.parts.records.list().find((record) => record.project.id === project.id && record.brief?.key === key);
  }

  /** Undefined if it has neither a worktree nor a branch in the dependent's repository. */
  private async readWork({ repository }: Comparison, prerequisite: SessionRecord): Promise<Work | undefined> {
    const { key } = requireTask(prerequisite);
    const own = await findComparison(this.parts, prerequisite.sessionId).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
    if (own && prerequisite.worktree && own.repository.common === repository.common) {
      const { tree } = await withScratch(this.parts.paths.reviews, async (scratch) =>
        writeTree((await divertObjects(own, scratch)).work, scratch),
      );
      const [head, branch] = await Promise.all([own.work.git.head(), branchOf(own.work)]);
      return head ? { name: branch ?? key, head, tree, top: own.work.top } : undefined;
    }
    const branch = findTaskBranch(await listBranches(repository, []), key);
    const tree = branch && (await repository.git.run("rev-parse", `${branch.commit}^{tree}`));
    return branch && tree ? { name: branch.name, head: branch.commit, tree } : undefined;
  }

  /** Whether the dependent has the source's present work. Once anyone has merged that in, its diff is told to leave it out. */
  private async hasWork(dependent: SessionRecord, comparison: Comparison, source: SessionRecord): Promise<boolean> {
    const { key } = requireTask(source);
    const { git } = comparison.work;
    const earlier = builtOnCommit(comparison, key);
    const present = earlier && (await this.readWork(comparison, source));
    if (!present || present.tree === (await git.resolve(`${earlier}^{tree}`))) return true;
    const head = await git.head();
    if (!head || present.tree !== (await git.resolve(`${present.head}^{tree}`))) return false;
    if (!(await git.contains(head, present.head))) {
      return withScratch(this.parts.paths.reviews, async (scratch) => {
        const { work } = await divertObjects(comparison, scratch);
        return (await findLanding(work.git, head, await withParts(work.git, present.head, [earlier]))).at !== undefined;
      });
    }
    const project = requireProject(this.parts, dependent.project);
    const worktrees = await worktreesOfTask(this.parts, project, requireTask(dependent));
    await worktrees.notePrerequisite(dependent.folder, key, present.head);
    return true;
  }

  private async findOutdated(dependent: SessionRecord, sources: SessionRecord[]): Promise<OutdatedPrerequisite[]> {
    const { workState, worktreeState = "present" } = dependent.standing ?? {};
    if (workState === "merged" || worktreeState !== "present") return [];
    const outdated: OutdatedPrerequisite[] = [];
    let comparison: Comparison | undefined;
    for (const source of sources) {
      const task = requireTask(source).key;
      if (isAtWork(source)) {
        outdated.push({ task, state: "changing" });
        continue;
      }
      comparison ??= await findComparison(this.parts, dependent.sessionId);
      if (await this.hasWork(dependent, comparison, source)) continue;
      outdated.push({ task, state: hasSettled(source.checks) ? "changed" : "changing" });
    }
    return outdated.slice(0, LIMITS.list);
  }

  /** Nearest first, since a prerequisite's new work brings with it what that has taken from its own. */
  private sourcesOf(dependent: SessionRecord): SessionRecord[] {
    return (dependent.builtOn ?? []).toReversed().flatMap((key) => this.latestOf(dependent, key) ?? []);
  }

  private async mark(dependent: SessionRecord): Promise<void> {
    const { records, outboxSender } = this.parts;
    const sources = this.sourcesOf(dependent);
    const inputs = JSON.stringify([
      dependent.outdated?.length && [dependent.seenWork, dependent.standing],
      sources.map((source) => [source.commandId, isAtWork(source), hasSettled(source.checks), source.seenWork?.tree]),
    ]);
    if (this.reviewed.get(dependent) === inputs) return;
    const outdated = await this.findOutdated(dependent, sources);
    if (records.get(dependent.sessionId) !== dependent) return;
    if (!isDeepStrictEqual(outdated, dependent.outdated ?? [])) {
      outboxSender.report({ type: "outdated", ...runOf(dependent), prerequisites: outdated });
      records.change(dependent, { outdated });
    }
    this.reviewed.set(dependent, inputs);
  }

  private async update(dependent: SessionRecord, onUpdated: (record: SessionRecord) => void): Promise<void> {
    let isUpdated = false;
    try {
      for (const source of this.sourcesOf(dependent)) {
        const [outdated] = await this.findOutdated(dependent, [source]);
        if (outdated?.state !== "changed") continue;
        const remark = await this.merge(dependent, source);
        isUpdated = true;
        if (remark) throw new Refusal("conflict", remark);
      }
    } finally {
      this.reviewed.delete(dependent);
      if (isUpdated) onUpdated(dependent);
      await this.mark(dependent);
    }
  }

  /** Returns a remark, as Merge does. What the prerequisite left uncommitted is committed first, as at a start. */
  private async merge(dependent: SessionRecord, source: SessionRecord): Promise<string> {
    const { parts } = this;
    const { key } = requireTask(source);
    const comparison = await findComparison(parts, dependent.sessionId);
    const earlier = builtOnCommit(comparison, key);
    return takeTurn(comparison.repository, async () => {
      checkNobodyAtWork(parts, dependent.sessionId);
      const { top } = (await this.readWork(comparison, source)) ?? {};
      if (top && !(await commitWork(parts, top))) throw new Refusal("conflict", `An agent is at work on ${key}.`);
      const work = await this.readWork(comparison, source);
      if (!work || !earlier) throw new Refusal("not_found", `The work of ${key} is gone.`);
      const newWork = { name: work.name, commit: work.head, earlier, base: source.base };
      const update = (scratch: string): Promise<Merged> => updateFromPrerequisite(comparison, newWork, scratch);
      return (await withScratch(parts.paths.reviews, update)).remark;
    });
  }

  /** Where git refuses, the diff says why, and the last marks hold. */
  private logFault(error: unknown): void {
    if (!isRefusal(error)) this.parts.log(`Could not compare a session with its prerequisites: ${messageOf(error)}`);
  }
}
