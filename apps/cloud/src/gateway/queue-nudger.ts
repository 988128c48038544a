/** Tells a relay when the holds on its queue may have changed. A relay with no queue costs nothing here. */
import { hasSucceeded, isFinal } from "@handback/protocol/queue/vocabulary";
import pLimit from "p-limit";
import { type Change, isShown, readChange } from "../core/changes.ts";
import type { AccountContext } from "../core/context.ts";
import { listOwnEntries } from "../core/queue/stored-queues.ts";
import { TOPICS } from "../core/topics.ts";

/** Changes come in bursts, and the relay asks about every entry each time. */
const GATHER_MILLISECONDS = 200;

export class QueueNudger {
  private readonly ctx: AccountContext;
  private readonly nudge: () => void;
  /** The way to unsubscribe from each topic. */
  private readonly topics = new Map<string, () => void>();
  private readonly steps = pLimit(1);
  private isStopped = false;
  private projectIds: string[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(ctx: AccountContext, nudge: () => void) {
    this.ctx = ctx;
    this.nudge = nudge;
  }

  /** Call after the relay has told of its queue. */
  follow(): Promise<void> {
    return this.steps(() => this.subscribe());
  }

  private async subscribe(): Promise<void> {
    if (this.isStopped) return;
    const { services, actor } = this.ctx;
    const entries = (await listOwnEntries(this.ctx)).filter(({ state }) => !isFinal(state) && !hasSucceeded(state));
    this.projectIds = [...new Set(entries.map(({ projectId }) => projectId))];
    const wanted = new Set(entries.map(({ workspaceId }) => TOPICS.workspace(workspaceId)));
    if (wanted.size > 0) wanted.add(TOPICS.account(actor.userId));
    this.keepOnly(wanted);
    for (const topic of wanted) {
      if (this.topics.has(topic)) continue;
      this.topics.set(topic, await services.bus.subscribe(topic, (payload) => this.hear(readChange(payload))));
      // Something may have changed since the relay last asked.
      this.nudgeSoon();
    }
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.steps(() => {
      this.keepOnly(new Set());
      clearTimeout(this.timer);
    });
  }

  private keepOnly(wanted: Set<string>): void {
    for (const [topic, unsubscribe] of this.topics) {
      if (wanted.has(topic)) continue;
      unsubscribe();
      this.topics.delete(topic);
    }
  }

  /** The outcome of a command ends the hold that a pause or a removal has while it is on its way. */
  private hear(change: Change): void {
    const { projectIds } = this;
    if (change.kind === "account") this.refollow();
    if (isShown(change, { task: projectIds, project: projectIds, command: true })) this.nudgeSoon();
  }

  /** The owner may have left a workspace, and the relay must then learn nothing more of when things happen there. */
  private refollow(): void {
    this.follow().catch((error: unknown) => this.ctx.services.log.warn({ err: error }, "could not follow a queue"));
  }

  private nudgeSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.nudge();
    }, GATHER_MILLISECONDS);
  }
}
