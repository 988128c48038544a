/** What each kind of item says and offers. */

import { describeMerge, failedNames, wasStoppedByChecks } from "@handback/protocol/checks/merge-rules";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { summarize } from "@handback/protocol/commands/actions";
import { describeFeedback } from "@handback/protocol/pull-requests/wording";
import { describeSummary } from "@handback/protocol/queue/summary";
import { formatCounts } from "@handback/protocol/reports/hand-back";
import { formatUsage, isUsed } from "@handback/protocol/sessions/usage";
import { isModelFault } from "@handback/protocol/sessions/vocabulary";
import {
  AtSign,
  Check,
  CircleAlert,
  Hand,
  ListOrdered,
  type LucideIcon,
  MessageCircleMore,
  MessageCircleQuestion,
  MessagesSquare,
  ShieldQuestion,
  SquareTerminal,
  Undo2,
  UserCheck,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { describeAlert } from "../../core/inbox/describe-alert.ts";
import type { Inbox } from "../../core/inbox/get-inbox.ts";
import type {
  AlertItem,
  InboxItem,
  InboxKind,
  LaunchItem,
  QueueItem,
  RequestItem,
  SessionItem,
} from "../../core/inbox/items.ts";
import { queuePath } from "../../core/links.ts";
import { countImages } from "../../core/reports/view-report.ts";
import { ChecksBadge } from "../checks/checks-badge.tsx";
import { TONE_TEXT } from "../kit/badge.tsx";
import { buttonStyle } from "../kit/button-style.ts";
import { Disclosure } from "../kit/disclosure.tsx";
import { ButtonLink, Link } from "../kit/link.tsx";
import { Explanation, withoutCommands } from "../kit/notice.tsx";
import type { Paths } from "../paths.ts";
import { PullRequestBadges } from "../pull-requests/pull-request-badges.tsx";
import { reviewOrder } from "../queue/queue-groups.ts";
import { OutcomeBadge } from "../reports/outcome-badge.tsx";
import { OutdatedBadge } from "../reports/outdated-badge.tsx";
import { canGoBack } from "../reports/reply-offer.ts";
import { isHeldCall, subjectOfRequest } from "../requests/request-words.ts";
import { ConflictsBadge } from "../review/conflicts.tsx";
import { MarkDoneButton } from "../review/mark-done-button.tsx";
import { MergeBadge } from "../review/merge-badge.tsx";
import { OutdatedPrerequisitesBadge } from "../review/outdated-prerequisites-badge.tsx";
import { OpenQuestions } from "../sessions/open-questions.tsx";
import { LastOutput } from "../sessions/problem-notice.tsx";
import { isAskedOnCard, problemOf } from "../sessions/session-problem.ts";
import { agentName, subjectOf } from "../sessions/session-words.ts";
import { CancelLaunch, describeStart } from "../tasks/start-notice.tsx";
import { STATUS_ICONS } from "../tasks/task-marks.tsx";
import type { RowContent } from "./inbox-row.tsx";
import { type DialogKind, InlineRequest, QuietReply } from "./on-demand.tsx";
import { PromptCards } from "./session-prompts.tsx";

const ASKING_ICONS: Partial<Record<InboxKind, LucideIcon>> = {
  permission: ShieldQuestion,
  question: MessageCircleQuestion,
  quiet: MessageCircleMore,
};

export interface Surroundings {
  inbox: Inbox;
  computers: readonly ComputerView[];
  workspaceId: string;
  paths: Paths;
  now: Date;
}

function computerOf({ computers }: Surroundings, on: { computerId: string | null }): ComputerView | undefined {
  return computers.find(({ id }) => id === on.computerId);
}

/** The page then loads that one task, and opens its dialog. */
function DialogLink({ dialog, task, children }: { dialog: DialogKind; task: string; children: string }): ReactNode {
  return (
    <Link href={`?dialog=${dialog}&task=${task}`} replace scroll={false} className={buttonStyle()}>
      {children}
    </Link>
  );
}

function requestContent({ request }: RequestItem, around: Surroundings): RowContent {
  const computer = computerOf(around, request);
  const isCall = isHeldCall(request.action);
  return {
    anchor: request.id,
    subject: subjectOfRequest(request.action),
    icon: <Hand className="text-warn" />,
    note: isCall ? `${summarize(request.action)}. Asked by ${request.askedBy}.` : "",
    computer,
    // An agent's held call has a dialog, on whichever page is open.
    cards: !isCall && <InlineRequest request={request} computer={computer} />,
  };
}

function launchContent(item: LaunchItem, around: Surroundings): RowContent {
  const { launch, task } = item;
  const computer = computerOf(around, launch);
  const { name, text } = describeStart(launch, computer?.name);
  const isPending = launch.state === "pending";
  const isSendBack = launch.type === "send_back";
  return {
    anchor: launch.id,
    subject: item.task
      ? { href: around.paths.task(item.task.key), code: item.task.key, title: item.task.title }
      : { href: around.paths.project(item.project.key), code: item.project.key, title: item.summary },
    icon: <CircleAlert className={TONE_TEXT[isPending ? "warn" : "bad"]} />,
    note: `${name}. ${withoutCommands(text)}`,
    computer,
    details: withoutCommands(text) !== text && (
      <Disclosure label="How to mend it">
        <div className="space-y-2">
          <Explanation text={text} />
        </div>
      </Disclosure>
    ),
    buttons: isPending ? (
      <CancelLaunch workspaceId={around.workspaceId} start={launch} />
    ) : (
      task && (
        <DialogLink dialog={isSendBack ? "changes" : "start"} task={task.key}>
          {isSendBack ? "Send again" : "Start again"}
        </DialogLink>
      )
    ),
  };
}

function queueContent({ queue }: QueueItem, around: Surroundings): RowContent {
  const { entries, isAtRest, summary, usage } = queue;
  const href = queuePath(around.workspaceId);
  const toReview = reviewOrder(entries).map(({ key }) => key);
  const [first] = toReview;
  const order = toReview.length > 1 ? `Review in this order: ${toReview.join(", ")}.` : "";
  return {
    anchor: queue.computerId,
    subject: { href, code: "Queue", title: describeSummary(summary) },
    icon: isAtRest ? <ListOrdered className="text-muted" /> : <CircleAlert className={TONE_TEXT.warn} />,
    note: isAtRest ? order : `It goes on once ${queue.computerName} is online again.`,
    computer: computerOf(around, queue),
    marks: isUsed(usage) && <span>{formatUsage(usage)}</span>,
    buttons: (
      <>
        <ButtonLink href={href}>Open the queue</ButtonLink>
        {first && (
          <ButtonLink href={around.paths.task(first)} variant="primary">
            Begin with {first}
          </ButtonLink>
        )}
      </>
    ),
  };
}

function alertContent(item: AlertItem, { workspaceId }: Surroundings): RowContent {
  const { about, amount, comment } = item;
  const { deed, what, path } = describeAlert(item, workspaceId);
  const Icon = comment ? AtSign : UserCheck;
  return {
    anchor: item.key,
    subject: { href: path, code: amount > 1 ? about.project : about.key, title: what },
    icon: <Icon className={TONE_TEXT.accent} />,
    note: comment ? `${item.by}: ${comment.text}` : `${deed}.`,
    computer: undefined,
  };
}

type SessionPart = Omit<RowContent, "anchor" | "subject" | "computer">;

const UNDELIVERED = "What you wrote back was not delivered: the launch failed. The work is as it was.";

/** Its computer would take no second launch of the task. */
function hasWaitingLaunch({ inbox }: Surroundings, { task, taskId }: SessionItem["session"]): boolean {
  return [...inbox.items, ...inbox.dismissed].some((item) => {
    if ("launch" in item) return item.launch.state === "pending" && item.task?.key === task?.key;
    return "request" in item && "task" in item.request.action && item.request.action.task?.id === taskId;
  });
}

function mergeNoteOf({ checkedMerge: merge, pullRequest }: SessionItem["session"]): string | undefined {
  const feedback = describeFeedback(pullRequest);
  if (feedback) return `Its pull request ${feedback}.`;
  if (!merge || merge.state === "withdrawn") return undefined;
  return withoutCommands(`${describeMerge(merge)} ${merge.landed?.pushProblem ?? ""}`.trim());
}

function reviewPart({ session, kind, isBeingChecked }: SessionItem, around: Surroundings): SessionPart {
  const { report, task, workspaceId } = session;
  const canReply =
    !isBeingChecked &&
    report !== null &&
    task?.doneBy !== "human" &&
    canGoBack(session) &&
    !hasWaitingLaunch(around, session);
  // Without a report the session was moved to review, and a result would be of earlier work.
  const { checkedMerge } = session;
  const run = report && ((wasStoppedByChecks(checkedMerge) && checkedMerge?.checks) || session.checks);
  const hasFailed = verdictOf(run) === "failed";
  const feedback = describeFeedback(session.pullRequest);
  const sendsFeedback = canReply && feedback !== undefined && computerOf(around, session) !== undefined;
  const sendsFailure = canReply && hasFailed && computerOf(around, session) !== undefined;
  return {
    icon:
      kind === "stuck" || hasFailed || feedback || checkedMerge?.state === "stopped" ? (
        <CircleAlert className={TONE_TEXT.bad} />
      ) : (
        STATUS_ICONS.in_review
      ),
    note:
      kind === "stuck" ? UNDELIVERED : (mergeNoteOf(session) ?? session.note ?? "Moved to review, without a report."),
    lead: <ChecksBadge run={run}>{hasFailed && `: ${failedNames(run)}`}</ChecksBadge>,
    marks: (
      <>
        {report && <OutcomeBadge outcome={report.outcome} />}
        {report && <OutdatedBadge report={report} />}
        <MergeBadge merge={checkedMerge} state={session.workState} />
        <ConflictsBadge tasks={session.conflictingTasks} />
        {session.pullRequest && <PullRequestBadges status={session.pullRequest} />}
        <OutdatedPrerequisitesBadge outdated={session.outdated} />
        {report && <span className="empty:hidden">{formatCounts(report, countImages(report))}</span>}
      </>
    ),
    buttons: task && (
      <>
        {canReply && report.questions.length > 0 && (
          <DialogLink dialog="answers" task={task.key}>
            Answer its questions
          </DialogLink>
        )}
        {sendsFeedback && <ButtonLink href={`${subjectOf(session).href}#feedback`}>Send it to the agent</ButtonLink>}
        {canReply && !sendsFeedback && (
          <DialogLink dialog={sendsFailure ? "failure" : "changes"} task={task.key}>
            {sendsFailure ? "Send the failure back" : "Request changes"}
          </DialogLink>
        )}
        {!isBeingChecked && !hasFailed && !feedback && (
          <MarkDoneButton workspaceId={workspaceId} task={task.key} icon={<Check />} />
        )}
        <ButtonLink href={subjectOf(session).href} variant="primary">
          Review
        </ButtonLink>
      </>
    ),
  };
}

function heldUpPart({ session, kind, prompts }: SessionItem, around: Surroundings): SessionPart {
  const computer = computerOf(around, session);
  const { tone, title, text = "", inTerminal, takesReply } = problemOf(session, around.now) ?? {};
  const Icon = ASKING_ICONS[kind] ?? CircleAlert;
  const isOver = session.state === "failed" || session.state === "stopped" || session.endReason !== null;
  const isAskedHere = isAskedOnCard(session, prompts, around.now);
  const openTerminal = computer?.online && (
    <ButtonLink href={`${subjectOf(session).href}#terminal`}>
      <SquareTerminal />
      Open terminal
    </ButtonLink>
  );
  const openConversation = computer?.online && (
    <ButtonLink href={`${subjectOf(session).href}#conversation`}>
      <MessagesSquare />
      Open conversation
    </ButtonLink>
  );
  return {
    icon: <Icon className={TONE_TEXT[tone ?? "warn"]} />,
    note: isAskedHere || takesReply ? `${title}.` : `${title}. ${withoutCommands(text)}`,
    cards: (isAskedHere || takesReply || session.questions.length > 0) && (
      <>
        <PromptCards {...{ session, computer, prompts }} />
        <OpenQuestions session={session} computer={computer} answers={around.inbox.answers} />
        {takesReply && !computer && <p className="text-muted text-sm">{text}</p>}
        {takesReply && computer && (
          <QuietReply
            sessionId={session.id}
            agent={agentName(session)}
            computer={computer}
            turn={`${session.activity} ${session.quietFrom?.getTime()}`}
            advice={text}
            keepsAdvice={isModelFault(session.activity)}
          >
            {session.activity === "waiting_sign_in" ? openTerminal : openConversation}
          </QuietReply>
        )}
      </>
    ),
    details: session.state === "failed" && (
      <Disclosure label="What happened">
        <div className="space-y-2">
          <Explanation text={text} />
          <LastOutput session={session} />
        </div>
      </Disclosure>
    ),
    buttons: isOver
      ? session.task &&
        !hasWaitingLaunch(around, session) && (
          <DialogLink dialog="start" task={session.task.key}>
            Start again
          </DialogLink>
        )
      : inTerminal && !isAskedHere && !takesReply && openTerminal,
  };
}

/** A start gives the agent the teammate's words, which its owner reads in the dialog first. */
function returnedPart({ session }: SessionItem, around: Surroundings): SessionPart {
  const { returnedBy, returnedWith, task } = session;
  const what = returnedWith?.kind === "answers" ? "answered its questions" : "requested changes";
  return {
    icon: <Undo2 className={TONE_TEXT.accent} />,
    note: `${returnedBy} ${what}: ${returnedWith?.text ?? ""}`,
    buttons: task && !hasWaitingLaunch(around, session) && (
      <DialogLink dialog="start" task={task.key}>
        Send to the agent
      </DialogLink>
    ),
  };
}

function leftRunningPart(item: SessionItem, around: Surroundings): SessionPart {
  const buttons = <ButtonLink href={subjectOf(item.session).href}>Open it to stop it</ButtonLink>;
  return { ...heldUpPart(item, around), buttons };
}

function sessionPart(item: SessionItem, around: Surroundings): SessionPart {
  if (item.session.isLeftRunning) return leftRunningPart(item, around);
  if (item.kind === "returned") return returnedPart(item, around);
  const { state, doing } = item.session;
  const isHandedBack = state === "finished" && (item.isBeingChecked || !doing || doing === "stopping");
  return isHandedBack ? reviewPart(item, around) : heldUpPart(item, around);
}

export function rowContent(item: InboxItem, around: Surroundings): RowContent {
  if ("request" in item) return requestContent(item, around);
  if ("launch" in item) return launchContent(item, around);
  if ("about" in item) return alertContent(item, around);
  if ("queue" in item) return queueContent(item, around);
  return {
    anchor: item.session.id,
    subject: subjectOf(item.session),
    computer: computerOf(around, item.session),
    isStopWaiting: item.session.isStopWaiting,
    ...sessionPart(item, around),
  };
}
