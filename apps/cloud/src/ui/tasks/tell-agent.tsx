"use client";
/** Gives a working agent the edited task. The whole text is shown before it is signed, since others may have edited it too. */
import { type ReactNode, useState } from "react";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import type { AgentAtWork, TellOffer } from "./agent-at-work.ts";
import { ShownText, useShownText } from "./shown-text.tsx";

export const SAVE_AND_TELL = "Save and tell the agent";

export function TellDialog({ offer, onClose }: { offer: TellOffer; onClose(): void }): ReactNode {
  const { project, sessionId, computer } = offer;
  const shown = useShownText(offer.wording);
  const dispatcher = useDispatch(computer, "steer");
  return (
    <OrderDialog
      title={`Tell the agent about ${shown.task.key}`}
      label="Tell the agent"
      kind="change"
      isHeld={shown.isOutdated}
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch({ type: "revise_task", project, sessionId, brief: shown.task }, onClose)}
    >
      <p>The task is saved. This text replaces the agent's copy, and it has to read it before it can hand back.</p>
      <ShownText workspaceId={project.workspaceId} shown={shown} title="What the agent will read" />
    </OrderDialog>
  );
}

/** For an editor of the task's text. */
export function UnseenEditNotice({ atWork: { name, tell } }: { atWork: AgentAtWork }): ReactNode {
  return (
    <Notice tone="neutral">
      {name} is working on this task, and will not see this edit{tell && " unless you tell it"}.
    </Notice>
  );
}

export function OlderTextNotice({ atWork: { name, tell } }: { atWork: AgentAtWork }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Notice tone="warn" title={`${name} works from an older text`}>
      <p>The task was edited after the agent was given it.</p>
      {tell && <Button onClick={() => setOpen(true)}>Tell the agent</Button>}
      {tell && isOpen && <TellDialog offer={tell} onClose={() => setOpen(false)} />}
    </Notice>
  );
}
