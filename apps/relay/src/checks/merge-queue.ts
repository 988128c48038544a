/** The merges that wait to be checked. Each is a file until it ends, and those into one base take turns in order. */
import { type CheckedMerge, checkedMerge } from "@handback/protocol/checks/checked-merge";
import { isUnderWay } from "@handback/protocol/checks/merge-rules";
import { mergeAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import type { KeepAwake } from "../awake/keep-awake.ts";
import { unsuccessful } from "../policy/job-runner.ts";
import { identity } from "../policy/ledger.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { type Ending, landChecked, type MergeJob, type MergeParts, proofOf } from "./land-checked.ts";

const storedMerge = z.object({
  job: z.object({ id: z.uuid(), expiresAt: z.int(), action: mergeAction, askedBy: identity }),
  workspaceId: z.uuid(),
  run: z.int(),
  /** Names the repository and the base. */
  line: z.string(),
  position: z.int(),
  isLanding: z.boolean(),
  merge: checkedMerge,
});
type StoredMerge = z.output<typeof storedMerge>;
type Entry = { stored: StoredMerge; ending: AbortController };

export class MergeQueue implements Subscriber {
  readonly name = "merge-queue";
  readonly on = {
    launched: ({ sessionId }: SessionRecord) => void this.withdraw(sessionId, "Its session was launched again."),
  };
  private readonly folder: StoredFolder<StoredMerge>;
  /** The latest of each session, also once it has ended. */
  private readonly entries = new Map<string, Entry>();
  private readonly lines = new Map<string, LimitFunction>();
  private lastPosition = 0;

  constructor(private readonly parts: MergeParts & { keepAwake: Pick<KeepAwake, "review"> }) {
    this.folder = new StoredFolder(parts.paths.merges, { version: 1, schema: storedMerge });
  }

  /** Takes up what an earlier relay left. */
  resume(): void {
    const left = this.folder.readAll(this.parts.log).sort((one, other) => one.position - other.position);
    for (const stored of left) this.enter(stored);
  }

  lastOf(sessionId: string): CheckedMerge | undefined {
    return this.entries.get(sessionId)?.stored.merge;
  }

  /** Whether a merge is under way in that line, or in any. */
  isBusy(line?: string): boolean {
    const all = [...this.entries.values()];
    return all.some(({ stored }) => isUnderWay(stored.merge) && (line === undefined || stored.line === line));
  }

  add({ id, expiresAt, action, askedBy }: MergeJob, line: string): void {
    if (isUnderWay(this.lastOf(action.sessionId))) {
      throw new Refusal("conflict", "A merge of this work is being checked already, and lands if it passes.");
    }
    const { workspaceId, run } = proofOf(this.parts, action.sessionId).record;
    const state = this.isBusy(line) ? "waiting" : "checking";
    const merge = { id, target: action.target, state, checks: null } as const;
    const job = { id, expiresAt, action, askedBy };
    const stored = { job, workspaceId, run, line, position: this.lastPosition + 1, isLanding: false, merge };
    this.folder.file(id).write(stored);
    this.enter(stored);
  }

  /** Returns whether a merge of that session was under way. */
  withdraw(sessionId: string, reason?: string): boolean {
    const entry = this.entries.get(sessionId);
    if (!entry || !isUnderWay(entry.stored.merge)) return false;
    if (entry.stored.isLanding)
      throw new Refusal("conflict", "Its merge has passed the checks, and is landing just now.");
    this.change(entry, { state: "withdrawn", reason });
    return true;
  }

  /** Resolves when the session's latest merge has ended. */
  async endOf(sessionId: string): Promise<CheckedMerge> {
    const entry = this.entries.get(sessionId);
    if (!entry) throw new Refusal("not_found", "No merge of that work is being checked.");
    const { signal } = entry.ending;
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    return entry.stored.merge;
  }

  private enter(stored: StoredMerge): void {
    const entry = { stored, ending: new AbortController() };
    this.lastPosition = stored.position;
    this.entries.set(stored.job.action.sessionId, entry);
    const line = this.lines.get(stored.line) ?? pLimit(1);
    this.lines.set(stored.line, line);
    line(() => this.carryOut(entry)).catch((error: unknown) => this.parts.log(messageOf(error)));
    this.tell(entry);
  }

  private async carryOut(entry: Entry): Promise<void> {
    const { stored } = entry;
    if (!isUnderWay(stored.merge)) return;
    const noteLanding = (isLanding: boolean): void => {
      this.folder.file(stored.job.id).write({ ...stored, isLanding });
      stored.isLanding = isLanding;
    };
    const ending = await landChecked(this.parts, {
      job: stored.job,
      run: stored.run,
      wasLanding: stored.isLanding,
      signal: entry.ending.signal,
      onChecks: (checks) => {
        if (stored.isLanding) noteLanding(false);
        this.change(entry, { state: "checking", checks });
      },
      onLanding: () => noteLanding(true),
    }).catch((error: unknown): Ending => ({ state: "stopped", reason: unsuccessful(error).reason }));
    this.change(entry, ending);
  }

  /** An ending is stored before it is told, so that no later relay lands what was said to be over. */
  private change(entry: Entry, changes: Partial<CheckedMerge>): void {
    const { stored } = entry;
    if (!isUnderWay(stored.merge)) return;
    const merge = { ...stored.merge, ...changes };
    if (!isUnderWay(merge)) this.folder.file(merge.id).write({ ...stored, merge });
    stored.merge = merge;
    this.tell(entry);
  }

  private tell({ stored: { job, workspaceId, run, merge }, ending }: Entry): void {
    const { outboxSender, keepAwake } = this.parts;
    const { sessionId } = job.action;
    if (!isUnderWay(merge)) ending.abort();
    outboxSender.report({ type: "checked_merge", workspaceId, sessionId, run, merge, by: job.askedBy.name });
    if (!isUnderWay(merge)) this.folder.file(merge.id).remove();
    keepAwake.review();
  }
}
