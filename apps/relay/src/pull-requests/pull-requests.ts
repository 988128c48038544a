/** Follows each task's pull request while it is open, and keeps the server told of its states and counts. */
import { parsePullRequestUrl } from "@handback/protocol/pull-requests/address";
import type { FeedbackAnswer } from "@handback/protocol/pull-requests/feedback";
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";
import { PROBLEM_WORDS } from "@handback/protocol/pull-requests/wording";
import { Refusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { ComparisonParts } from "../review/comparison.ts";
import type { Standings } from "../review/standings.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import type { StoredFolder } from "../store/stored-file.ts";
import { type Followed, followedFolder, NOTHING_UNSENT, statusOf } from "./followed.ts";
import { gatherFeedback } from "./gather-feedback.ts";
import { GithubProblem, type Host } from "./github.ts";
import { readPullRequests, type Sighting } from "./read-pull-requests.ts";
import { settleMerge } from "./settle-merge.ts";

type Parts = ComparisonParts & { outboxSender: Reporter; standings: Standings; log: Log };

/** The wait after a look that found news. Each look that finds none doubles it, up to the longest. */
const SHORTEST_MILLISECONDS = 20_000;
const LONGEST_MILLISECONDS = 5 * 60_000;
/** Enough for every tab that a person has open. */
const SHOWN_KEPT = 5;

function hostOf({ status }: Followed): string {
  return parsePullRequestUrl(status.url).host;
}

export class PullRequests {
  private readonly folder: StoredFolder<Followed>;
  /** By the task's id. */
  private readonly all: Map<string, Followed>;
  private readonly nextLooks = new Map<string, { timer: NodeJS.Timeout; wait: number }>();
  /** GitHub asks for one request at a time. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly parts: Parts) {
    this.folder = followedFolder(parts.paths);
    this.all = new Map(this.folder.readAll(parts.log).map((known) => [known.taskId, known]));
  }

  resume(): void {
    for (const known of this.all.values()) {
      if (this.recordOf(known)) continue;
      this.folder.file(known.taskId).remove();
      this.all.delete(known.taskId);
    }
    for (const host of new Set([...this.all.values()].map(hostOf))) void this.look(host);
  }

  /** The address of the task's pull request, unless that is known to be merged or closed. */
  openUrl(sessionId: string): string | undefined {
    const status = this.find(sessionId)?.status;
    return status?.state === "open" ? status.url : undefined;
  }

  /** After each push. What was known of an earlier commit no longer counts. */
  follow(sessionId: string, { url, base, commit }: { url: string; base: string; commit: string }): void {
    const taskId = this.parts.records.get(sessionId)?.brief?.id;
    if (!taskId) return;
    const earlier = this.all.get(taskId);
    const same = earlier?.status.url === url ? earlier : undefined;
    const isDraft = same?.status.isDraft ?? false;
    const status = { url, state: "open", isDraft, head: commit, results: null, unsent: NOTHING_UNSENT } as const;
    const replaced = same?.status.head === commit ? same.replaced : same?.status.head;
    const known = { shown: [], sent: [], ...same, taskId, base, pushed: commit, replaced, status };
    this.all.set(taskId, known);
    this.report(known);
    void this.look(hostOf(known));
  }

  /** Also for one that was closed, since it may have been reopened. It never fails. */
  async lookNow(sessionId: string): Promise<void> {
    const known = this.find(sessionId);
    if (known && known.status.state !== "merged") await this.look(hostOf(known), known);
  }

  /** Keeps the text, so that an order which names it gives the agent exactly that. */
  async showFeedback(sessionId: string): Promise<FeedbackAnswer> {
    const known = this.find(sessionId);
    if (!known) return { problem: "This computer does not follow a pull request of that task." };
    const sighting = (await this.look(hostOf(known), known)).get(known);
    const { problem, state } = known.status;
    if (problem) return { problem: PROBLEM_WORDS[problem] };
    if (state !== "open") return { problem: `The pull request is ${state}.` };
    try {
      const found =
        sighting && (await this.inTurn(async () => gatherFeedback(await this.reach(hostOf(known)), known, sighting)));
      if (!found) return { problem: "There is nothing that the agent has not had." };
      known.shown = [found, ...known.shown.filter(({ digest }) => digest !== found.digest)].slice(0, SHOWN_KEPT);
      this.save(known);
      return { text: found.text, digest: found.digest };
    } catch (error) {
      if (!(error instanceof GithubProblem)) throw error;
      this.noteProblem(known, error);
      return { problem: PROBLEM_WORDS[error.problem] };
    }
  }

  checkSendable(sessionId: string, digest: string): void {
    const known = this.find(sessionId);
    const shown = known?.shown.find((each) => each.digest === digest);
    if (!known || !shown) throw new Refusal("conflict", "That is no longer the text that was shown. Open it again.");
    if (known.lastSent === digest) throw new Refusal("conflict", "The agent has had that text already.");
  }

  /** For the answer to `start_task`. The text counts as sent only now, so a launch that fails loses nothing. */
  takeFeedback({ sessionId, sentBackFeedback, brief }: SessionRecord): string[] {
    const known = this.find(sessionId);
    const shown = known?.shown.find(({ digest }) => digest === sentBackFeedback);
    if (!known || !shown || !brief?.reply) return [];
    if (known.lastSent !== shown.digest) {
      // The other texts quote some of the same.
      Object.assign(known, {
        shown: [shown],
        lastSent: shown.digest,
        sent: [...new Set([...known.sent, ...shown.ids])],
      });
      this.tell(known, { ...known.status, unsent: NOTHING_UNSENT });
      void this.lookNow(sessionId);
    }
    return [shown.text];
  }

  private find(sessionId: string): Followed | undefined {
    return this.all.get(this.parts.records.get(sessionId)?.brief?.id ?? "");
  }

  /** The task's latest session here. */
  private recordOf({ taskId }: Followed): SessionRecord | undefined {
    const { records } = this.parts;
    const own = records.list().filter(({ brief, state }) => brief?.id === taskId && state !== "failed");
    return own.find(({ sessionId }) => !records.isOfEndedPairing(sessionId));
  }

  private async reach(host: string): Promise<Host> {
    return { host, folder: this.parts.paths.folder, environment: await this.parts.environments.general() };
  }

  private openOn(host: string, also?: Followed): Followed[] {
    const isWanted = (known: Followed): boolean =>
      known.status.state === "open" || (known === also && known.status.state === "closed");
    return [...this.all.values()].filter((known) => hostOf(known) === host && isWanted(known) && this.recordOf(known));
  }

  private limitedFor(host: string): number {
    const ends = [...this.all.values()].map((known) => (hostOf(known) === host ? (known.retryAt ?? 0) : 0));
    return Math.max(0, ...ends) - Date.now();
  }

  /** Asks about all the host's open pull requests, and sets the time of the next look. */
  private look(host: string, also?: Followed): Promise<Map<Followed, Sighting>> {
    return this.inTurn(async () => {
      const asked = this.openOn(host, also);
      const statuses = (): string => JSON.stringify(asked.map(({ status }) => status));
      const before = statuses();
      const seen = new Map<Followed, Sighting>();
      await this.ask(host, asked, seen).catch((error: unknown) => {
        this.parts.log(`Could not follow a pull request: ${messageOf(error)}`);
      });
      const last = this.nextLooks.get(host);
      clearTimeout(last?.timer);
      this.nextLooks.delete(host);
      if (this.openOn(host).length === 0) return seen;
      const isQuiet = last && !also && statuses() === before;
      const wait = isQuiet ? Math.min(2 * last.wait, LONGEST_MILLISECONDS) : SHORTEST_MILLISECONDS;
      const timer = setTimeout(() => void this.look(host), Math.max(wait, this.limitedFor(host) + 1000)).unref();
      this.nextLooks.set(host, { timer, wait });
      return seen;
    });
  }

  private async ask(host: string, asked: Followed[], seen: Map<Followed, Sighting>): Promise<void> {
    try {
      const limited = this.limitedFor(host);
      if (limited > 0) throw new GithubProblem("rate_limited", Date.now() + limited);
      const sightings = await readPullRequests(
        await this.reach(host),
        asked.map(({ status }) => status.url),
      );
      for (const known of asked) {
        const sighting = sightings.get(known.status.url);
        if (!sighting) this.noteProblem(known, new GithubProblem("not_found"));
        else if (await this.take(known, sighting)) seen.set(known, sighting);
      }
    } catch (error) {
      if (!(error instanceof GithubProblem)) throw error;
      for (const known of asked) this.noteProblem(known, error);
    }
  }

  /** Answers false if GitHub has not caught up with the last push. */
  private async take(known: Followed, sighting: Sighting): Promise<boolean> {
    const record = this.recordOf(known);
    if (!record || this.all.get(known.taskId) !== known) return false;
    if (sighting.state === "OPEN" && sighting.headRefOid === known.replaced) {
      this.tell(known, { ...known.status, problem: undefined });
      return false;
    }
    known.replaced = undefined;
    const caveat = sighting.state === "MERGED" ? await settleMerge(this.parts, record, known, sighting) : undefined;
    this.tell(known, { ...statusOf(known, sighting), caveat });
    return true;
  }

  private noteProblem(known: Followed, { problem, retryAt }: GithubProblem): void {
    known.retryAt = retryAt;
    // Nothing would look at a closed one again, and so nothing would clear its problem.
    if (known.status.state === "open") this.tell(known, { ...known.status, problem });
  }

  private tell(known: Followed, status: PullRequestStatus): void {
    const isNews = JSON.stringify(status) !== JSON.stringify(known.status);
    known.status = status;
    if (isNews) this.report(known);
    else this.save(known);
  }

  /** The outbox comes first, so a crash can repeat a status but not lose one. */
  private report(known: Followed): void {
    const record = this.recordOf(known);
    if (!record || this.all.get(known.taskId) !== known) return;
    const { workspaceId, sessionId } = record;
    this.parts.outboxSender.report({ type: "pull_request", workspaceId, sessionId, status: known.status });
    this.save(known);
  }

  /** A push replaces the entry, perhaps in the middle of a look at the old one. */
  private save(known: Followed): void {
    if (this.all.get(known.taskId) === known) this.folder.file(known.taskId).write(known);
  }
}
