"use client";
/** How a task's pull request stands, and what to do about that. Pages load this on demand. */
import { parsePullRequestUrl } from "@handback/protocol/pull-requests/address";
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";
import { CAVEAT_WORDS, PROBLEM_WORDS } from "@handback/protocol/pull-requests/wording";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { ErrorNotice, Explanation, Notice } from "../kit/notice.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import type { ReviewOffer } from "../review/review-offer.ts";
import { DeleteDialog } from "../worktrees/delete-dialog.tsx";
import { foldersOf } from "../worktrees/project-folder.ts";
import { FeedbackDialog } from "./feedback-dialog.tsx";
import { PullRequestBadges } from "./pull-request-badges.tsx";
import { isMergedOnGithub } from "./push-words.ts";

interface CardProps {
  offer: ReviewOffer;
  status: PullRequestStatus;
}

function Actions({ offer, status, computer }: CardProps & { computer: ComputerView }): ReactNode {
  const { sessionId, reply } = offer;
  const looker = useDispatch(computer, "view");
  const [dialog, setDialog] = useState<"feedback" | "remove" | null>(null);
  const onClose = (): void => setDialog(null);
  const hasUnsent = status.state === "open" && Object.values(status.unsent).some((amount) => amount > 0);
  const [folder] = foldersOf(offer.project, [computer]);
  const isRemovable = isMergedOnGithub(offer) && !offer.task.isOpen && offer.worktreeState === "present";
  const worktree = isRemovable ? folder?.repository?.worktrees.find(({ name }) => name === offer.worktree) : undefined;

  // The Inbox links here.
  useEffect(() => {
    if (location.hash !== "#feedback") return;
    history.replaceState(null, "", location.pathname + location.search);
    setDialog("feedback");
  }, []);

  return (
    <>
      {hasUnsent && reply?.computer && (
        <Button variant="primary" onClick={() => setDialog("feedback")}>
          Send the feedback to the agent
        </Button>
      )}
      {worktree && <Button onClick={() => setDialog("remove")}>Remove the worktree</Button>}
      {status.state !== "merged" && (
        <IconButton
          label="Ask GitHub now"
          icon={<RefreshCw />}
          busy={looker.busy}
          onClick={() => looker.dispatch({ type: "check_pull_request", sessionId }, () => undefined)}
        />
      )}
      <ErrorNotice error={looker.error} />
      {dialog === "feedback" && reply?.computer && (
        <FeedbackDialog key={reply.reportId} offer={reply} {...{ computer, onClose }} />
      )}
      {dialog === "remove" && folder && worktree && (
        <DeleteDialog {...{ folder, worktree, onClose }} running={[]}>
          <p>
            GitHub has merged this work. Commits that your own base lacks, as after a squash, still count as unmerged.
          </p>
        </DeleteDialog>
      )}
    </>
  );
}

export default function PullRequestCard({ offer, status }: CardProps): ReactNode {
  const { computer, workState } = offer;
  const { url, state, head, problem, caveat } = status;
  const { owner, name, number } = parsePullRequestUrl(url);
  const isBehind = workState === "unmerged" || workState === "conflicting";
  return (
    <section aria-label="Pull request" className="card space-y-2 p-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="flex min-w-48 flex-1 flex-wrap items-center gap-2">
          <OutsideLink href={url}>{`${owner}/${name}#${number}`}</OutsideLink>
          <PullRequestBadges status={status} />
        </div>
        {computer?.online && <Actions {...{ offer, status, computer }} />}
      </div>
      {state === "open" && (
        <p className="text-muted text-sm">
          The results are for {shortId(head)}.{isBehind && " The task has newer work, which is not pushed yet."}
          {(problem || !computer?.online) && " They are the last that the computer told of."}
        </p>
      )}
      {caveat && offer.task.isOpen && <p className="text-muted text-sm">{CAVEAT_WORDS[caveat]}</p>}
      {problem && computer && (
        <Notice tone="warn">
          <Explanation text={PROBLEM_WORDS[problem]} />
        </Notice>
      )}
    </section>
  );
}
