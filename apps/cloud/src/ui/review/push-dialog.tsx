"use client";
/** Pushes what the diff showed, and opens or updates its pull request. */
import { LIMITS } from "@handback/protocol/limits";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { excerpt, listSome } from "@handback/protocol/wording";
import { type ReactNode, useState } from "react";
import { useUserId } from "../browser/account.tsx";
import { clearNotes, leaveNote } from "../browser/notes.tsx";
import { useDraft } from "../browser/use-draft.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Checkbox, TextArea, TextField } from "../kit/fields.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { hasOpenPullRequest, problemsTopic, pushLabel } from "../pull-requests/push-words.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { type ShownOrderProps, useShownOrder } from "./use-shown-order.ts";
import { EarlierCommits, RefName, WorkSummary } from "./work-summary.tsx";

export function PushDialog({ onPushed, ...props }: ShownOrderProps & { onPushed(): void }): ReactNode {
  const { offer, computer, onClose } = props;
  const userId = useUserId();
  const { project, sessionId, task, pullRequestBody } = offer;
  const { dispatcher, seen, isOutdated } = useShownOrder(props);
  const { shown, target, pushRoute: route } = seen;
  const suggested = { title: excerpt(`${task.key}: ${task.title}`, LIMITS.title), body: pullRequestBody, isDraft: "" };
  const draft = useDraft(`pull-request:${offer.reportId ?? sessionId}`, suggested);
  const hasRoute = typeof route !== "string" && target !== null;
  const [{ isUpdate, title }] = useState({ isUpdate: hasOpenPullRequest(offer), title: pushLabel(offer) });
  const [mayReplace, setMayReplace] = useState(false);
  const diverged = hasRoute ? route.diverged : undefined;
  const isOpening = !isUpdate && hasRoute && route.hasGh;

  function push(): void {
    if (!hasRoute) return;
    const { branch, remote, upstream } = route;
    const opening = isUpdate ? {} : { ...draft.values, isDraft: draft.values.isDraft !== "" };
    const where = { target, branch, remote, upstream, lease: diverged?.commit };
    const action = { type: "push", project, sessionId, shown, ...where, ...opening } as const;
    dispatcher.dispatch(action, ({ id, result: { commit, remark, pullRequest } }) => {
      // The history has the push itself, so only a problem needs a note.
      const pushed = `Pushed ${shortId(commit)} to ${branch} on ${remote.name}.`;
      if (remark) leaveNote(userId, offer.notesTopic, { id, tone: "warn", text: `${pushed} ${remark}` });
      clearNotes(userId, problemsTopic(offer));
      if ("problem" in pullRequest) {
        leaveNote(userId, problemsTopic(offer), { id, tone: "warn", text: pullRequest.problem });
      }
      onPushed();
    });
  }

  return (
    <OrderDialog
      title={title}
      label={isOpening ? "Push and open" : "Push"}
      kind="change"
      isHeld={isOutdated || !hasRoute || (diverged && !mayReplace) || (!isUpdate && draft.values.title.trim() === "")}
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
            <RefName>{route.remote.address}</RefName>, for <RefName>{target}</RefName>
            {route.upstream && (
              <>
                {" "}
                of <RefName>{route.upstream.address}</RefName>
              </>
            )}
            .
          </p>
          <WorkSummary overview={seen} isOutdated={isOutdated} />
          <EarlierCommits route={route} />
          {diverged && (
            <Checkbox
              label={`Replace the remote's branch, if it is still at ${shortId(diverged.commit)}`}
              hint={
                diverged.lost.length > 0
                  ? `The work no longer builds on it, and has these commits in another form or not at all: ${revealHidden(listSome(diverged.lost))}`
                  : "The work was rebased, and still has the change of every commit there."
              }
              value={mayReplace}
              onChange={setMayReplace}
            />
          )}
          {isOpening && (
            <>
              <TextField label="Title" maxLength={LIMITS.title} {...draft.bind("title")} />
              <TextArea label="Description" className="min-h-20" {...draft.bind("body")} />
              <Checkbox
                label="Open it as a draft"
                value={draft.values.isDraft !== ""}
                onChange={(isChosen) => draft.bind("isDraft").onChange(isChosen ? "yes" : "")}
              />
            </>
          )}
          {!isUpdate && !route.hasGh && (
            <Notice tone="warn" title={`There is no gh on ${computer.name}`}>
              The branch can be pushed, but a pull request takes the GitHub CLI.
            </Notice>
          )}
        </>
      )}
    </OrderDialog>
  );
}
