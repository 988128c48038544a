/** Follows each reviewer from its launch to its opinion, and marks that opinion when the work changes. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { ACTIONS } from "@handback/protocol/commands/actions";
import type { Opinion } from "@handback/protocol/opinions/opinion";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { REVIEWER_REMINDER } from "@handback/protocol/sessions/guidance";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import pLimit from "p-limit";
import type { Launcher } from "../launches/launcher.ts";
import { addRecord, type LaunchJob, type RunParts, reportOpened, runWithoutTask } from "../launches/open-run.ts";
import type { Mailbox } from "../messages/mailbox.ts";
import { messageOf } from "../printable.ts";
import { type ComparisonParts, divertObjects, findComparison, withScratch } from "../review/comparison.ts";
import { EditWatcher } from "../review/edit-watcher.ts";
import { readDiff } from "../review/read-diff.ts";
import { takeSnapshot } from "../review/snapshot.ts";
import { MOST_SILENT_TURNS } from "../sessions/endings.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { Meter } from "../sessions/meter.ts";
import type { Processes } from "../sessions/processes.ts";
import { type Review, runOf, type SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { judgeItems, placeFindings } from "./check-opinion.ts";

type Parts = ComparisonParts &
  RunParts & {
    log: Log;
    launcher: Pick<Launcher, "launchUnless">;
    processes: Processes;
    mailbox: Pick<Mailbox, "deliver">;
    meter: Pick<Meter, "readFault">;
  };

/** Only the `handback` command changes that setting. */
const SETTING = { name: "The project's reviewer setting", proof: "command" } as const;

/** For the screen of a reviewer whose turn is over to settle. */
const REMINDER_MILLISECONDS = 5000;

function unlessRefused(error: unknown): undefined {
  if (!isRefusal(error)) throw error;
  return undefined;
}

export class Opinions implements Subscriber {
  readonly name = "opinions";
  readonly followUp: Subscriber["followUp"] = {
    handed_back: (author) => this.offerWork(author),
    checks_settled: (author) => this.offerWork(author),
    turn_ended: (record, { hasError }) => (record.review ? this.afterTurn(record, hasError) : undefined),
  };

  private readonly edits: EditWatcher;
  private readonly looks = pLimit(1);

  constructor(private readonly parts: Parts) {
    const look = (author: SessionRecord): void =>
      void this.readTree(author).catch((error: unknown) => parts.log(messageOf(error)));
    this.edits = new EditWatcher(parts, (author) => this.canGoStale(author), look);
  }

  /** Watches the work that an earlier relay's reviewers judged. */
  resume(): void {
    for (const { review } of this.parts.records.list()) if (review) this.edits.follow(review.sessionId);
  }

  /** Answers `finish_review`. */
  async finish(reviewer: SessionRecord, input: ToolInput<"finish_review">): Promise<string> {
    const { sessionId, tree, doneWhen } = this.openReview(reviewer);
    const items = judgeItems(doneWhen, input.criteria);
    const diff = await readDiff(this.parts, { sessionId, patches: "own" }).catch(unlessRefused);
    const isStale = diff?.overview.shown.tree !== tree;
    const findings = placeFindings(reviewer.folder, diff && !isStale ? diff.files : [], input.findings);
    this.tell(reviewer, this.openReview(reviewer), { tree, isStale, summary: input.summary, items, findings });
    this.edits.follow(sessionId);
    return "Your opinion is recorded. You can stop now.";
  }

  /** A folder that the user works in too is watched only until its first edit. */
  private canGoStale({ sessionId, worktree, folder }: SessionRecord): boolean {
    const opinions = this.reviewersOf(sessionId).flatMap(({ review }) => review?.opinion ?? []);
    return opinions.some(({ isStale }) => worktree !== undefined || !isStale) && existsSync(folder);
  }

  private noteWork(sessionId: string, tree: string): void {
    for (const reviewer of this.reviewersOf(sessionId)) {
      const { review } = reviewer;
      const isStale = review?.tree !== tree;
      if (review?.opinion && review.opinion.isStale !== isStale)
        this.tell(reviewer, review, { ...review.opinion, isStale });
    }
  }

  private reviewersOf(sessionId: string): SessionRecord[] {
    return this.parts.records.list().filter(({ review }) => review?.sessionId === sessionId);
  }

  private openReview({ review }: SessionRecord): Review {
    if (review && !review.opinion) return review;
    throw new Refusal("conflict", "Your opinion is recorded already, and stands. You can stop now.");
  }

  private tell(reviewer: SessionRecord, review: Review, opinion: Opinion): void {
    this.parts.outboxSender.report({ type: "opinion", ...runOf(reviewer), opinion });
    this.parts.records.change(reviewer, { review: { ...review, opinion } });
  }

  /** A reviewer at a limit or a sign-in stays open, since the Inbox offers to carry it on. */
  private async afterTurn(reviewer: SessionRecord, hasError = false): Promise<void> {
    const { processes, records, meter, mailbox } = this.parts;
    const isHeldUp = hasError || reviewer.activity === "waiting_sign_in" || (await meter.readFault(reviewer));
    // A follow-up that a restart left begins before the relay has reached the keeper.
    await processes.adopt();
    const { review, process } = reviewer;
    if (!review || process === "ended") return;
    if (review.opinion) return processes.stop(reviewer);
    if (isHeldUp) return;
    const silentTurns = (review.silentTurns ?? 0) + 1;
    records.change(reviewer, { review: { ...review, silentTurns } });
    if (silentTurns < MOST_SILENT_TURNS) {
      const reminder = { id: randomUUID(), text: REVIEWER_REMINDER, from: { kind: "handback" } } as const;
      const problem = await mailbox.deliver(reviewer, { ...reminder, isAfterTurn: true }, REMINDER_MILLISECONDS);
      if (!problem || reviewer.activity !== "idle" || reviewer.review?.opinion) return;
      records.change(reviewer, { review: { ...review, silentTurns: MOST_SILENT_TURNS } });
    }
    await processes.stop(reviewer);
  }

  /** Marks the opinions of any other tree as stale. Undefined if the session has changed nothing, or cannot be read. */
  private readTree({ sessionId }: SessionRecord): Promise<string | undefined> {
    const read = async (scratch: string): Promise<string | undefined> => {
      const comparison = await divertObjects(await findComparison(this.parts, sessionId), scratch);
      const { tree, ownBase } = await takeSnapshot(comparison, scratch);
      this.noteWork(sessionId, tree);
      return tree === (await comparison.work.git.resolve(`${ownBase}^{tree}`)) ? undefined : tree;
    };
    return this.looks(() => withScratch(this.parts.paths.reviews, read)).catch(unlessRefused);
  }

  /** Launches the project's reviewer, once for each tree that has passed its checks or has none to pass. */
  private async offerWork(author: SessionRecord): Promise<void> {
    const { projects, records, launcher, processes, clock } = this.parts;
    const { sessionId, project, brief, checks } = author;
    const agent = projects.find(project.id)?.reviewer ?? "off";
    const isReady = hasHandedBack(author.state) && ["none", "passed"].includes(verdictOf(checks));
    const isDue = agent !== "off" && isReady && !records.isOfEndedPairing(sessionId);
    if (!brief || (!isDue && this.reviewersOf(sessionId).length === 0)) return;
    const tree = await this.readTree(author);
    if (!isDue || !tree || (checks?.tree ?? tree) !== tree) return;
    await processes.adopt();
    // One that is still reading earlier work would be stale before it had finished.
    for (const other of this.reviewersOf(sessionId)) {
      if (other.process === "live" && other.review?.tree !== tree) await processes.stop(other);
    }
    const job: LaunchJob = {
      id: randomUUID(),
      expiresAt: clock.now() + ACTIONS.second_opinion.lifetime.milliseconds,
      action: { type: "second_opinion", project, sessionId, taskKey: brief.key, agent },
      askedBy: SETTING,
    };
    const isJudged = async (): Promise<boolean> =>
      this.reviewersOf(sessionId).some(({ review }) => review?.tree === tree);
    try {
      await launcher.launchUnless(job, isJudged);
    } catch (error) {
      if (records.launchedBy(job.id)) return;
      // Nobody waits for this launch's answer, so a failed session says why there is no opinion.
      const review = { sessionId, tree, doneWhen: brief.doneWhen };
      const failed = addRecord(this.parts, job, runWithoutTask(this.parts, job), { folder: author.folder }, { review });
      reportOpened(this.parts, job, failed);
      processes.reportUnstarted(failed, messageOf(error));
    }
  }
}
