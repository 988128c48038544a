/** Keeps the queue on disk. Each approval is written once, with its tasks' text, and one small file holds all that changes. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type QueuedTask, queueAction } from "@handback/protocol/commands/order";
import { agentPause, entryStatus } from "@handback/protocol/queue/state";
import { ENTRY_NEEDS } from "@handback/protocol/queue/vocabulary";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { identity } from "../policy/ledger.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFile, StoredFolder } from "../store/stored-file.ts";

const approval = z.object({
  /** Its command's. */
  id: z.uuid(),
  action: queueAction,
  askedBy: identity,
  allowedBy: identity.optional(),
  /** By the server's clock, which was then ahead of this computer's by `lead`. */
  beginsAt: z.int(),
  endsAt: z.int(),
  lead: z.int(),
});
export type Approval = z.output<typeof approval>;

const storedEntry = z.object({
  id: z.uuid(),
  approvalId: z.uuid(),
  taskId: z.uuid(),
  /** It holds no `reason`, since the scheduler works that out anew. */
  status: entryStatus,
  /** The approval's `met`, without the prerequisites that have been at work since. */
  met: z.array(z.string()),
  /** The commands of the task's runs from before it was queued, which say nothing of this entry. */
  earlierRuns: z.array(z.uuid()),
  /** The command of its latest launch. That is the entry's own id, until it is resumed. */
  commandId: z.uuid(),
  /** That launch has begun, and has no outcome yet. */
  isLaunching: z.boolean().optional(),
  sessionId: z.uuid().optional(),
  isProven: z.boolean().optional(),
  resumes: z.int().optional(),
  /** Why that lost run could not be resumed. */
  unresumed: z.object({ commandId: z.uuid(), problem: z.string() }).optional(),
  /** What that run needs its person for, beyond what its record shows. */
  marked: z.object({ commandId: z.uuid(), need: z.enum(ENTRY_NEEDS) }).optional(),
});

const storedQueue = z.object({
  id: z.uuid(),
  /** The pairing that it was approved under. */
  computerId: z.uuid(),
  atOnce: z.int(),
  isPaused: z.boolean(),
  pausedAgents: z.array(agentPause),
  /** The latest approvals, so that one that a crash cut short is not taken a second time. */
  taken: z.array(z.uuid()),
  entries: z.array(storedEntry),
});
type StoredQueue = z.output<typeof storedQueue>;

export type Entry = Omit<z.output<typeof storedEntry>, "approvalId"> & { approval: Approval; task: QueuedTask };
export type QueueContent = Omit<StoredQueue, "entries"> & { entries: Entry[] };

export class QueueStore {
  private readonly file: StoredFile<StoredQueue>;
  private readonly approvals: StoredFolder<Approval>;
  private written = "";

  constructor(private readonly paths: Paths) {
    this.file = new StoredFile(join(paths.queue, "queue.json"), { version: 1, schema: storedQueue });
    this.approvals = new StoredFolder(join(paths.queue, "approvals"), { version: 1, schema: approval });
  }

  read(): QueueContent | undefined {
    const stored = this.file.read();
    if (!stored) return undefined;
    const ids = new Set(stored.entries.map(({ approvalId }) => approvalId));
    const approvals = new Map([...ids].map((id) => [id, this.approvals.file(id).read()]));
    const entries = stored.entries.map(({ approvalId, ...entry }): Entry => {
      const found = approvals.get(approvalId);
      const task = found?.action.entries.find(({ start }) => start.task.id === entry.taskId);
      if (found && task) return { ...entry, approval: found, task };
      const mend = `Bring it back, or move ${this.paths.queue} away to start afresh.`;
      throw new Refusal("conflict", `The queue needs ${this.approvals.file(approvalId).path}. ${mend}`);
    });
    return { ...stored, entries };
  }

  /** It writes only if something has changed. */
  write(content: QueueContent): void {
    const entries = content.entries.map(({ approval: { id }, task: _, ...entry }) => ({ ...entry, approvalId: id }));
    const stored = { ...content, entries };
    const json = JSON.stringify(stored);
    if (json === this.written) return;
    this.file.write(stored);
    this.written = json;
  }

  /** The approval counts once the queue's file names it. Approvals that no entry has any more are deleted. */
  writeApproved(content: QueueContent, added: Approval): void {
    this.approvals.file(added.id).write(added);
    this.write(content);
    const wanted = new Set(content.entries.map((entry) => entry.approval.id));
    for (const id of this.approvals.names()) if (!wanted.has(id)) this.approvals.file(id).remove();
  }

  clear(): void {
    this.written = "";
    rmSync(this.paths.queue, { recursive: true, force: true });
  }
}
