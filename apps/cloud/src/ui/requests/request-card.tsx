"use client";
import { describeModel } from "@handback/protocol/tasks/models";
import { describeBase } from "@handback/protocol/tasks/starting-point";
/** A launch that waits: all that would run, who asks, and the two answers. */
import { programName } from "@handback/protocol/tasks/vocabulary";
import { PROOF_WORDS } from "@handback/protocol/trust/decide";
import type { ReactNode } from "react";
import type { RequestView } from "../../core/commands/requests.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useNow } from "../browser/account.tsx";
import { OfflineNotice } from "../computers/presence.tsx";
import { AllowButton } from "../kit/allow-button.tsx";
import { Button } from "../kit/button.tsx";
import { Fact, Facts } from "../kit/list.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { minutesLeft } from "../kit/time-ago.tsx";
import { TermsFacts } from "../queue/queue-terms.tsx";
import { QueuedTexts } from "../queue/queued-texts.tsx";
import { ExactText, Verbatim } from "../tasks/exact-text.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { PLACE_NAMES } from "../tasks/task-marks.tsx";
import { AllowElsewhere } from "./allow-elsewhere.tsx";
import { isHeldCall, launchName } from "./request-words.ts";
import { useRequest } from "./use-request.ts";

export function RequestCard({
  request,
  computer,
}: {
  request: RequestView;
  computer: ComputerView | undefined;
}): ReactNode {
  const { shown, access, underWay, error, answer } = useRequest(request, computer);
  const { action, askedBy, proof, folder } = shown;
  const now = useNow();
  if (isHeldCall(action)) return null;
  const model = (action.type === "start" || action.type === "send_back") && describeModel(action);
  const isOffline = !computer?.online;
  return (
    <article className="border-t">
      <div className="space-y-3 p-4">
        <div className="flex items-baseline justify-between gap-3">
          <h2 className="font-semibold text-base">
            {launchName(action)} on {request.computerName}?
          </h2>
          <span className="shrink-0 text-muted text-xs tabular-nums">{minutesLeft(shown.expiresAt, now)} left</span>
        </div>
        <Facts>
          <Fact name="Asked by">
            {revealHidden(askedBy)} <span className="text-muted">{PROOF_WORDS[proof]}</span>
          </Fact>
          {"agent" in action && <Fact name="Agent">{programName(action.agent)}</Fact>}
          {model && <Fact name="Model">{model}</Fact>}
          {"sameConversation" in action && action.sameConversation && (
            <Fact name="Conversation">The one that it had</Fact>
          )}
          {"label" in action && action.label && <Fact name="Label">{revealHidden(action.label)}</Fact>}
          {"worktree" in action && <Fact name="Worktree">{revealHidden(action.worktree)}</Fact>}
          {"buildsOn" in action && action.buildsOn.length > 0 && (
            <Fact name="Builds on">{action.buildsOn.join(", ")}</Fact>
          )}
          {action.type === "start" && describeBase(action) && <Fact name="Base">{describeBase(action)}</Fact>}
          {action.type === "queue" ? (
            <TermsFacts action={action} />
          ) : (
            <Fact name="Runs in">{PLACE_NAMES[action.type === "start" ? action.where : "terminal"]}</Fact>
          )}
          {folder && (
            <Fact name="Folder">
              <code className="text-xs">{folder}</code>
            </Fact>
          )}
        </Facts>
        {"task" in action && action.task && <ExactText workspaceId={action.project.workspaceId} task={action.task} />}
        {action.type === "queue" && <QueuedTexts entries={action.entries} />}
        {"prompt" in action && action.prompt && <Verbatim text={action.prompt} />}
        {computer && <OfflineNotice computer={computer} meaning="It can take no answer now." />}
        <ErrorNotice error={error} />
      </div>
      <div className="sticky bottom-0 space-y-2 border-t bg-surface px-4 py-3">
        {access?.obstacle && <AllowElsewhere request={shown} computer={computer} />}
        <div className="flex justify-end gap-2 max-md:*:flex-1">
          <Button busy={underWay === "deny"} disabled={isOffline} onClick={() => answer("deny")}>
            Deny
          </Button>
          {access?.obstacle === null && (
            <AllowButton busy={underWay === "allow"} disabled={isOffline} onAllow={() => answer("allow")} />
          )}
        </div>
      </div>
    </article>
  );
}
