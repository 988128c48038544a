"use client";
/** A session's diff as its computer has it, and what can be done with it. Pages load this on demand. */
import { describeMerge, isUnderWay } from "@handback/protocol/checks/merge-rules";
import { filesOf, type Overview } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { ArrowDownToLine, GitPullRequestArrow, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Problem } from "../computers/view-gate.tsx";
import { Button, IconButton } from "../kit/button.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { Checkbox } from "../kit/fields.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { isMergedOnGithub, pushLabel } from "../pull-requests/push-words.ts";
import { ReplyDialog } from "../reports/reply-button.tsx";
import { mergeOnPage } from "../tasks/status-question.tsx";
import { DiffFiles } from "./diff-files.tsx";
import { EarlierComments } from "./earlier-comments.tsx";
import { StoredChanges } from "./file-list.tsx";
import { FinishDialog, type Finishing } from "./finish-dialog.tsx";
import { MergeDialog } from "./merge-dialog.tsx";
import { PushDialog } from "./push-dialog.tsx";
import type { ReviewOffer } from "./review-offer.ts";
import { hasNews, ReviewScope } from "./review-scope.tsx";
import { UnsavedNotice } from "./unsaved-notice.tsx";
import { UpdateDialog } from "./update-dialog.tsx";
import { type OpenDiff, useDiff } from "./use-diff.ts";
import { useFollowedComments } from "./use-followed-comments.ts";
import { ShownNotes } from "./use-read-marks.ts";
import { conflictRequest, describeWork, RefName, SendConflictBack } from "./work-summary.tsx";

interface LiveDiffProps {
  offer: ReviewOffer;
  computer: ComputerView;
  onProblem(problem: Problem): void;
  /** Whether the diff stands in for the report's list of files. */
  onShown(isShown: boolean): void;
}

/** One that was ordered from this page, which offers Mark done when it lands. */
type QueuedMerge = Pick<Finishing, "worktree"> & { id: string };

interface WorkProps extends Pick<LiveDiffProps, "offer" | "computer"> {
  diff: OpenDiff;
  overview: Overview;
  onMerged(finishing: Finishing): void;
  onQueued(merge: QueuedMerge): void;
}

function Origin({ overview }: { overview: Overview }): ReactNode {
  const { isInPlace, branch, target, totals } = overview;
  if (isInPlace) {
    const rest =
      totals.files > 0
        ? "This is what was committed there since it began, and all that is uncommitted, whoever changed it."
        : "Nothing has changed there.";
    return `The session had no worktree, so its work is in the folder already and there is nothing to merge. ${rest}`;
  }
  const from = <RefName>{branch ?? "a detached HEAD"}</RefName>;
  const to = <RefName>{target ?? "a detached HEAD"}</RefName>;
  if (totals.files === 0)
    return (
      <>
        {from} has no changes{overview.whole && " of its own"} that {to} lacks.
      </>
    );
  return (
    <>
      {from} → {to} · {describeWork(overview)}
    </>
  );
}

function Work({ offer, computer, diff, overview, onMerged, onQueued }: WorkProps): ReactNode {
  const [dialog, setDialog] = useState<"merge" | "push" | "update" | "conflict" | null>(null);
  const [isWhole, setWhole] = useState(false);
  const { totals, whole, isInPlace, mergeObstacle, caveats, worktree, pushRoute } = overview;
  const [prefersSince, setSince] = useState(true);
  const since = prefersSince && !isWhole && hasNews(overview) ? overview.sinceReview : null;
  const part = since ?? (isWhole ? whole : null);
  // A comment on a file that another list has is still current.
  const listed = useMemo(
    () => ({ ...overview, ...part, whole: { totals: overview.totals, files: filesOf(overview) } }),
    [overview, part],
  );
  useFollowedComments(offer.notes, overview, diff.reader);
  const canUpdate = !isInPlace && offer.task.isOpen && overview.behind > 0 && !!overview.branch && !!overview.target;
  const canDeliver = !isInPlace && !isMergedOnGithub(offer) && totals.files > 0;
  const canMerge = canDeliver && !mergeObstacle && !isUnderWay(offer.checkedMerge) && !diff.isStale;
  const sendBack = offer.reply && mergeObstacle?.conflicts.length ? () => setDialog("conflict") : undefined;
  const shared = { offer, computer, overview, onRefresh: diff.refresh, onClose: () => setDialog(null) };

  useEffect(() => {
    if (!canMerge) return undefined;
    mergeOnPage.set({ begin: () => setDialog("merge") });
    return () => mergeOnPage.set(null);
  }, [canMerge]);

  function merged(remark: string, pushProblem: string | undefined): void {
    delivered();
    onMerged({ remark, pushProblem, worktree });
  }

  function chooseScope(isSince: boolean): void {
    setSince(isSince);
    setWhole(false);
  }

  function queued(id: string): void {
    setDialog(null);
    onQueued({ id, worktree });
  }

  function delivered(): void {
    setDialog(null);
    diff.refreshAfterChange();
  }

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-1 gap-y-2">
        <p className="min-w-48 flex-1 text-muted max-md:basis-full">
          <Origin overview={overview} />
        </p>
        {canUpdate && (
          <Button icon={<ArrowDownToLine />} disabled={diff.isStale} onClick={() => setDialog("update")}>
            Update from base
          </Button>
        )}
        {canDeliver && typeof pushRoute !== "string" && (
          <Button icon={<GitPullRequestArrow />} disabled={diff.isStale} onClick={() => setDialog("push")}>
            {pushLabel(offer)}
          </Button>
        )}
        {/* The button that opens it is in the bar, which is gone once the task is done. */}
        {canMerge && !offer.task.isOpen && <Button onClick={() => setDialog("merge")}>Merge</Button>}
        <IconButton label="Read the diff again" icon={<RefreshCw />} busy={diff.isReading} onClick={diff.refresh} />
      </div>
      {canDeliver && typeof pushRoute === "string" && (
        <Disclosure label="Why it cannot be pushed">
          <div className="space-y-2">
            <Explanation text={pushRoute} />
          </div>
        </Disclosure>
      )}
      {diff.hasChanged && totals.files > 0 && (
        <Notice tone="neutral">The work has changed since this page first showed it. This is how it is now.</Notice>
      )}
      {canDeliver && mergeObstacle && (
        <Notice tone="warn" title="It cannot be merged as it is">
          <Explanation text={mergeObstacle.reason} />
          {sendBack ? (
            <SendConflictBack onClick={sendBack} />
          ) : (
            <Button busy={diff.isReading} onClick={diff.refresh}>
              Check again
            </Button>
          )}
        </Notice>
      )}
      {caveats.map((caveat) => (
        <Notice key={caveat} tone="warn">
          <Explanation text={caveat} />
        </Notice>
      ))}
      <ReviewScope overview={overview} isSince={since !== null} onChange={chooseScope} />
      {whole && (
        <Checkbox
          label="Show everything that Merge would bring"
          hint={`The task's own work is ${count(totals.files, "file")}. With what it builds on, that is ${count(whole.totals.files, "file")}.`}
          value={isWhole}
          onChange={setWhole}
        />
      )}
      <UnsavedNotice notes={offer.notes} />
      <EarlierComments work={offer.reply} />
      {listed.totals.files > 0 ? (
        <DiffFiles overview={listed} reader={diff.reader} report={offer.reply} findings={offer.findings} />
      ) : (
        offer.delivered.merged && <StoredChanges changes={offer.changes} />
      )}
      {dialog === "merge" && <MergeDialog {...shared} onMerged={merged} onQueued={queued} onSendBack={sendBack} />}
      {dialog === "push" && <PushDialog {...shared} onPushed={delivered} />}
      {dialog === "update" && <UpdateDialog {...shared} onUpdated={delivered} onSendBack={sendBack} />}
      {dialog === "conflict" && offer.reply && (
        <ReplyDialog offer={offer.reply} kind="changes" preface={conflictRequest(overview)} onClose={shared.onClose} />
      )}
    </>
  );
}

export default function LiveDiff({ offer, computer, onProblem, onShown }: LiveDiffProps): ReactNode {
  const diff = useDiff(computer.id, offer.sessionId, onProblem);
  const [finishing, setFinishing] = useState<Finishing | null>(null);
  const [queued, setQueued] = useState<QueuedMerge | null>(null);
  const { checkedMerge } = offer;
  if (queued && checkedMerge?.id === queued.id && checkedMerge.landed) {
    const { remark, pushProblem } = checkedMerge.landed;
    setQueued(null);
    setFinishing({ remark: `${describeMerge(checkedMerge)} ${remark}`, pushProblem, worktree: queued.worktree });
  }
  const overview = diff.answer && "value" in diff.answer ? diff.answer.value : undefined;
  const isShown = overview !== undefined;

  useEffect(() => {
    onShown(isShown);
    return () => onShown(false);
  }, [isShown, onShown]);

  // A merge or a push from another device, or with git, changes what is left.
  const refresh = useEffectEvent(diff.refresh);
  const { merged, pushed } = offer.delivered;
  const { workState, worktreeState } = offer;
  const stoppedAt = checkedMerge?.stoppedAt;
  useEffect(() => {
    if (merged || pushed || workState || worktreeState || stoppedAt) refresh();
  }, [merged, pushed, workState, worktreeState, stoppedAt]);

  // The checks say when the files have changed, so that their result does not stand beside the diff of other work.
  const checkedTree = offer.checks?.tree;
  const isBehind = overview && checkedTree && (overview.shown.tree === checkedTree) === offer.checks?.isStale;
  useEffect(() => {
    if (isBehind && checkedTree) refresh();
  }, [isBehind, checkedTree]);

  return (
    <>
      {!diff.answer && (
        <p role="status" className="flex items-center gap-2 text-muted">
          <Spinner />
          Fetching the diff from {computer.name}…
        </p>
      )}
      {diff.answer && "problem" in diff.answer && (
        <div className="flex items-center justify-between gap-2">
          <div className="min-w-0 space-y-2 text-muted">
            <Explanation text={diff.answer.problem} />
          </div>
          <IconButton label="Read the diff again" icon={<RefreshCw />} busy={diff.isReading} onClick={diff.refresh} />
        </div>
      )}
      <ShownNotes value={offer.notes}>
        {overview && <Work {...{ offer, computer, diff, overview }} onMerged={setFinishing} onQueued={setQueued} />}
      </ShownNotes>
      {finishing && (
        <FinishDialog
          {...{ offer, computer }}
          {...finishing}
          onRemoved={diff.refresh}
          onClose={() => setFinishing(null)}
        />
      )}
    </>
  );
}
