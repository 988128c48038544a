"use client";
/** Merges what the diff showed. */
import { describeMerge, wasStoppedByChecks, whyUnproven } from "@handback/protocol/checks/merge-rules";
import { hasSettled } from "@handback/protocol/checks/verdict";
import { LIMITS } from "@handback/protocol/limits";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { count } from "@handback/protocol/wording";
import { type ReactNode, useState } from "react";
import { useUserId } from "../browser/account.tsx";
import { leaveNote } from "../browser/notes.tsx";
import { useDraft } from "../browser/use-draft.ts";
import { ChecksSummary } from "../checks/checks-summary.tsx";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { Checkbox, TextArea } from "../kit/fields.tsx";
import { Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { useComments } from "./use-comments.ts";
import { type ShownOrderProps, useShownOrder } from "./use-shown-order.ts";
import { EarlierCommits, RefName, SendConflictBack, WorkSummary } from "./work-summary.tsx";

interface MergeDialogProps extends ShownOrderProps {
  onMerged(remark: string, pushProblem: string | undefined): void;
  /** The computer checks the merged result first. */
  onQueued(checkedMergeId: string): void;
  /** Undefined unless there is a conflict, and an agent to send it to. */
  onSendBack: (() => void) | undefined;
}

export function MergeDialog({ onMerged, onQueued, onSendBack, ...props }: MergeDialogProps): ReactNode {
  const { offer, computer, overview, onClose } = props;
  const { project, sessionId, task } = offer;
  const userId = useUserId();
  const { dispatcher, seen, isOutdated } = useShownOrder(props);
  const { shown, target, branch, baseRoute } = seen;
  const obstacle = overview.mergeObstacle;
  const draft = useDraft(`merge:${offer.reportId ?? sessionId}`, { message: `${task.key}: ${task.title}` });
  const [chosen, setSquash] = useState<boolean>();
  // A message that outlived a reload brings its box back.
  const squash = chosen ?? draft.edits.message !== undefined;
  const [isToPush, setToPush] = useState(false);
  const { checks, checkedMerge, hasChecks } = offer;
  const unproven = hasChecks ? whyUnproven(checks, shown.tree) : undefined;
  const stopped =
    hasChecks && checkedMerge && wasStoppedByChecks(checkedMerge) ? describeMerge(checkedMerge) : undefined;
  const [isAnywayTicked, setAnywayTicked] = useState(false);
  const anyway = isAnywayTicked && (unproven ?? stopped) !== undefined;
  const isCheckedFirst = hasChecks && !unproven && !anyway && !obstacle && overview.mergedTree !== shown.tree;
  const ownRun = checks && { ...checks, isStale: checks.isStale || (hasSettled(checks) && checks.tree !== shown.tree) };
  const verb = anyway ? "Merge anyway" : isCheckedFirst ? "Check and merge" : "Merge";
  const unsent = useComments(offer.reply).comments.filter(({ text }) => text.trim() !== "").length;

  function merge(): void {
    if (!target) return;
    const pushTo = isToPush ? baseRoute?.remote : undefined;
    const how = {
      ...(squash && { squash, message: draft.values.message.trim() }),
      ...(pushTo && { pushTo }),
      ...(anyway && { anyway }),
    };
    dispatcher.dispatch({ type: "merge", project, sessionId, shown, target, ...how }, ({ id, result }) => {
      if ("checkedMergeId" in result) return onQueued(result.checkedMergeId);
      const { commit, remark, pushProblem } = result;
      draft.forget();
      if (pushProblem) leaveNote(userId, offer.notesTopic, { id, tone: "warn", text: pushProblem });
      const pushed = pushTo && !pushProblem ? `, and pushed that to ${pushTo.name}` : "";
      onMerged(`Merged ${shortId(commit)} into ${target}${pushed}. ${remark}`.trim(), pushProblem);
    });
  }

  return (
    <OrderDialog
      title={target ? `Merge into ${revealHidden(target)}?` : "Merge"}
      label={isToPush ? `${verb} and push`.replace("Check and", "Check,") : verb}
      isDanger={anyway}
      kind="change"
      isHeld={
        isOutdated ||
        !target ||
        obstacle !== null ||
        (unproven !== undefined && !anyway) ||
        (squash && draft.values.message.trim() === "")
      }
      {...{ computer, dispatcher, onClose }}
      onSubmit={merge}
    >
      <ChecksSummary run={stopped && !unproven ? (checkedMerge?.checks ?? null) : ownRun} />
      {stopped && <Notice tone="bad">{revealHidden(stopped)}</Notice>}
      {[...new Set(offer.objections), ...seen.mergeWarnings].map((warning) => (
        <Notice key={warning} tone="warn">
          {revealHidden(warning)}
        </Notice>
      ))}
      {unsent > 0 && (
        <Notice tone="warn">
          You have {count(unsent, "unsent comment")} on this diff. To send comments, press Request changes.
        </Notice>
      )}
      {(unproven ?? stopped) && (
        <Checkbox
          label="Merge anyway"
          hint={`${unproven ?? "It lands without being checked again."} The history records your choice.`}
          value={isAnywayTicked}
          onChange={setAnywayTicked}
        />
      )}
      {isCheckedFirst && target && (
        <Notice tone="neutral">
          {revealHidden(target)} has moved on, so the merged result is checked first. It lands by itself if it passes,
          and you need not wait here.
        </Notice>
      )}
      {target && (
        <p>
          On {computer.name}, from <RefName>{branch ?? "a detached HEAD"}</RefName> into <RefName>{target}</RefName>.
          {!isToPush && " Nothing is pushed."}
        </p>
      )}
      <WorkSummary overview={seen} isOutdated={isOutdated} />
      <div>
        <Checkbox label="Squash into one commit" value={squash} onChange={setSquash} />
        {squash && (
          <TextArea label="Commit message" className="min-h-20" maxLength={LIMITS.summary} {...draft.bind("message")} />
        )}
        {target && baseRoute && (
          <Checkbox
            label={`Push ${revealHidden(target)} to ${revealHidden(baseRoute.remote.name)} afterwards`}
            hint={revealHidden(baseRoute.remote.address)}
            value={isToPush}
            onChange={setToPush}
          />
        )}
      </div>
      {isToPush && baseRoute && <EarlierCommits route={baseRoute} />}
      {obstacle && !dispatcher.busy && (
        <Notice tone="warn">
          {!dispatcher.error?.includes(obstacle.reason) && <p>{obstacle.reason}</p>}
          <Button onClick={props.onRefresh}>Check again</Button>
        </Notice>
      )}
      <SendConflictBack onClick={onSendBack} />
    </OrderDialog>
  );
}
