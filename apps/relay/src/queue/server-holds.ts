/** Keeps what the server last said about each entry, and knows when to ask again. */
import type { Hold } from "@handback/protocol/queue/holds";
import { hasSucceeded, isFinal } from "@handback/protocol/queue/vocabulary";
import type { CloudLink } from "../link/cloud-link.ts";
import { Unanswered } from "../link/connection.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import { isAtWork } from "./approvals.ts";
import type { Entry } from "./queue-store.ts";

/** For a nudge that was lost. */
const ASK_AGAIN_MILLISECONDS = 60_000;

/** An entry's state decides what the server says of those that wait for it. */
function statesOf(entries: readonly Entry[]): string {
  return entries.map(({ id, status }) => `${id} ${status.state}`).join();
}

/** Nothing that the server says changes an entry that is at work, has succeeded or is over. */
export function heedsServer(entry: Entry): boolean {
  const { state } = entry.status;
  return !isAtWork(entry) && !hasSucceeded(state) && !isFinal(state);
}

export class ServerHolds {
  private holds: Record<string, Hold> = {};
  private asked: { states: string; at: number } | undefined;
  private lastProblem = "";

  constructor(private readonly parts: { link: Pick<CloudLink, "call">; log: Log }) {}

  of({ id }: Entry): Hold | undefined {
    return this.holds[id];
  }

  outdate(): void {
    this.asked = undefined;
  }

  isDue(entries: readonly Entry[]): boolean {
    const { asked } = this;
    return asked?.states !== statesOf(entries) || performance.now() - asked.at > ASK_AGAIN_MILLISECONDS;
  }

  /** False if no answer came, and then no entry is free. */
  async ask(entries: readonly Entry[]): Promise<boolean> {
    const { link, log } = this.parts;
    this.asked = { states: statesOf(entries), at: performance.now() };
    const queries = entries.filter(heedsServer).map(({ id, taskId, task: { start, revision } }) => {
      return { id, workspaceId: start.project.workspaceId, taskId, revision };
    });
    try {
      this.holds = queries.length > 0 ? await link.call("queue_holds", { entries: queries }) : {};
      return true;
    } catch (error) {
      const problem = `The server did not say which queued tasks may start: ${messageOf(error)}`;
      if (!(error instanceof Unanswered) && problem !== this.lastProblem) log(problem);
      this.lastProblem = problem;
      this.holds = {};
      this.outdate();
      return false;
    }
  }
}
