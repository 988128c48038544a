/** Keeps the server told where each session's work stands. It is sent two words, and nothing of the code. */
import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { isRefusal } from "@handback/protocol/refusal";
import type { ShownWork } from "@handback/protocol/review/changes";
import { taskBranches } from "@handback/protocol/worktrees/branch-names";
import pLimit from "p-limit";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import { runOf, type SeenWork, type SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { isWithin, type ProjectFolder } from "../store/project-folders.ts";
import { Git } from "../worktrees/git.ts";
import { type ComparisonParts, targetFolderOf, withScratch } from "./comparison.ts";
import { EditWatcher } from "./edit-watcher.ts";
import { type Finding, findStanding } from "./find-standing.ts";

type Parts = ComparisonParts & { outboxSender: Reporter; log: Log };

/** Git's own lines about a repository, read once for all its sessions. */
interface Survey {
  head: string | null;
  worktrees: string[];
  refs: string[];
}

async function survey(git: Git): Promise<Survey> {
  const [head, worktrees, refs] = await Promise.all([
    git.head(),
    git.run("worktree", "list", "--porcelain", "-z"),
    git.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes"),
  ]);
  return { head, worktrees: worktrees.split("\0\0").filter(Boolean), refs: refs.split("\n") };
}

/** Covers what can change a session's standing, so that a commit in one worktree has no other looked at. */
function digestFor({ head, worktrees, refs }: Survey, project: ProjectFolder, record: SessionRecord): string {
  const { folder, brief, standing, base } = record;
  const lineOf = (name: string): string | undefined => refs.find((line) => line.startsWith(`refs/heads/${name} `));
  // The first is the repository's own folder, which the others may lie within.
  const own = worktrees
    .slice(1)
    .filter((block) => isWithin(block.slice("worktree ".length, block.indexOf("\0")), folder));
  const branch = brief && taskBranches(brief.key).map(lineOf);
  const isSettled = standing && standing.worktreeState !== "present" && [null, "merged"].includes(standing.workState);
  const elsewhere = isSettled
    ? []
    : [base ? lineOf(base) : head, refs.filter((line) => line.startsWith("refs/remotes/"))];
  return hash("sha256", JSON.stringify([own, branch, project.isolate, elsewhere]));
}

function isDelivered({ standing }: SessionRecord): boolean {
  return standing?.worktreeState === "present" && (standing.workState === "merged" || standing.workState === "pushed");
}

export class Standings implements Subscriber {
  readonly name = "standing";
  readonly on = { turn_ended: (record: SessionRecord) => (record.brief ? this.check(record) : undefined) };
  readonly followUp = {
    handed_back: (record: SessionRecord) => this.check(record),
    ended: (record: SessionRecord) => this.check(record),
  };
  /** Says when a session's work, or where that stands, is not what it was. */
  readonly changes = new EventEmitter<{ changed: [record: SessionRecord] }>();
  private readonly checks = pLimit(1);
  private readonly sweeps = pLimit(1);
  private readonly projectsToSweep = new Set<string>();
  private readonly edits: EditWatcher;

  constructor(private readonly parts: Parts) {
    this.edits = new EditWatcher(parts, isDelivered, (record) => void this.check(record));
  }

  /** Looks at the session's files too. It never fails. */
  check(record: SessionRecord | undefined, digest?: string): Promise<void> {
    if (!record?.worktree || record.review) return Promise.resolve();
    return this.checks(async () => {
      const { seenWork } = record;
      const found = await withScratch(this.parts.paths.reviews, (scratch) => findStanding(this.parts, record, scratch));
      // A merge or a push that came meanwhile knows better.
      if (record.seenWork === seenWork) this.tell(record, found, digest);
    }).catch((error: unknown) => this.logFault(error));
  }

  /** Checks those of a project's sessions that a change to its repository may concern. */
  sweep(projectId: string): void {
    if (this.projectsToSweep.has(projectId)) return;
    this.projectsToSweep.add(projectId);
    this.sweeps(() => {
      this.projectsToSweep.delete(projectId);
      return this.sweepNow(projectId);
    }).catch((error: unknown) => this.logFault(error));
  }

  /** Takes a last look at the worktree at `path`. No check runs during `remove`, since it would see half the files. */
  async whileRemoving<Value>(path: string, remove: () => Promise<Value>): Promise<Value> {
    const inside = this.parts.records.list().filter(({ folder }) => isWithin(path, folder));
    await Promise.all(inside.map((record) => this.check(record)));
    return this.checks(remove);
  }

  /** Tells the server before the order's outcome does, so that Mark done can follow at once. */
  noteDelivery(sessionId: string, { head, tree }: ShownWork, gone: Pick<SeenWork, "mergedAt" | "isPushed">): void {
    const record = this.parts.records.get(sessionId);
    if (!record) return;
    const seenWork = { ...(record.seenWork?.tree === tree && record.seenWork), head, tree, ...gone };
    this.tell(record, { workState: seenWork.mergedAt ? "merged" : "pushed", worktreeState: "present", seenWork });
    void this.check(record);
  }

  private async sweepNow(projectId: string): Promise<void> {
    const { projects, records, environments } = this.parts;
    const project = projects.find(projectId);
    if (!project) return;
    const surveys = new Map<string, Survey | undefined>();
    for (const record of records.list()) {
      const hasPaused = record.process === "ended" || record.state === "finished" || record.standing !== undefined;
      if (record.project.id !== projectId || !record.worktree || record.review || !hasPaused) continue;
      this.edits.follow(record.sessionId);
      const folder = targetFolderOf(project, record);
      if (!surveys.has(folder)) {
        surveys.set(folder, await survey(Git.at(folder, await environments.general())).catch(() => undefined));
      }
      const surveyed = surveys.get(folder);
      const digest = surveyed && digestFor(surveyed, project, record);
      if (digest && digest !== record.standingDigest) await this.check(record, digest);
    }
  }

  private tell(record: SessionRecord, { seenWork, ...standing }: Finding, standingDigest?: string): void {
    const { outboxSender, records } = this.parts;
    if (!isDeepStrictEqual(standing, record.standing))
      outboxSender.report({ type: "standing", ...runOf(record), standing });
    const isSame = isDeepStrictEqual([seenWork, standing], [record.seenWork, record.standing]);
    records.change(record, { seenWork, standing, standingDigest });
    if (!isSame) this.changes.emit("changed", record);
    this.edits.follow(record.sessionId);
  }

  /** Where git refuses, the diff says why, and the last standing holds. */
  private logFault(error: unknown): void {
    if (!isRefusal(error)) this.parts.log(`Could not tell where a session's work stands: ${messageOf(error)}`);
  }
}
