"use client";
/** Pushes what the diff showed, and opens a pull request for it. */
import { LIMITS } from "@handback/protocol/limits";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { excerpt } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { useUserId } from "../browser/account.tsx";
import { leaveNote } from "../browser/notes.tsx";
import { useDraft } from "../browser/use-draft.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { TextArea, TextField } from "../kit/fields.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { type ShownOrderProps, useShownOrder } from "./use-shown-order.ts";
import { EarlierCommits, RefName, WorkSummary } from "./work-summary.tsx";

export function PushDialog({ onPushed, ...props }: ShownOrderProps & { onPushed(): void }): ReactNode {
  const { offer, computer, onClose } = props;
  const userId = useUserId();
  const { project, sessionId, task, pullRequestBody } = offer;
  const { dispatcher, seen, isOutdated } = useShownOrder(props);
  const { shown, target, pushRoute: route } = seen;
  const suggested = { title: excerpt(`${task.key}: ${task.title}`, LIMITS.title), body: pullRequestBody };
  const draft = useDraft(`pull-request:${offer.reportId ?? sessionId}`, suggested);
  const hasRoute = typeof route !== "string" && target !== null;

  function push(): void {
    if (!hasRoute) return;
    const { branch, remote } = route;
    const action = { type: "push", project, sessionId, shown, target, branch, remote, ...draft.values } as const;
    dispatcher.dispatch(action, ({ id, result: { commit, remark, pullRequest } }) => {
      // The history has the push itself, so only a problem needs a note.
      const problem = "problem" in pullRequest ? pullRequest.problem : "";
      const pushed = `Pushed ${shortId(commit)} to ${branch} on ${remote.name}. ${remark}`.trim();
      if (problem || remark) leaveNote(userId, offer.notesTopic, { id, tone: "warn", text: `${pushed}\n${problem}` });
      onPushed();
    });
  }

  return (
    <OrderDialog
      title="Push and open a pull request"
      label={hasRoute && !route.hasGh ? "Push" : "Push and open"}
      kind="change"
      isHeld={isOutdated || !hasRoute || draft.values.title.trim() === ""}
      {...{ computer, dispatcher, onClose }}
      onSubmit={push}
    >
      {typeof route === "string" && (
        <Notice tone="warn">
          <Explanation text={route} />
        </Notice>
      )}
      {hasRoute && (
        <>
          <p>
            Your git on {computer.name} pushes <RefName>{route.branch}</RefName> to{" "}
            <RefName>{route.remote.address}</RefName>, for <RefName>{target}</RefName>.
          </p>
          <WorkSummary overview={seen} isOutdated={isOutdated} />
          <EarlierCommits route={route} />
          {route.hasGh ? (
            <>
              <TextField label="Title" maxLength={LIMITS.title} {...draft.bind("title")} />
              <TextArea label="Description" className="min-h-20" {...draft.bind("body")} />
            </>
          ) : (
            <Notice tone="warn" title={`There is no gh on ${computer.name}`}>
              The branch can be pushed, but a pull request takes the GitHub CLI.
            </Notice>
          )}
        </>
      )}
    </OrderDialog>
  );
}
