"use client";
/** An agent's call that waits for the owner. Leaving the dialog in any way denies it. */
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { type ReactNode, useState } from "react";
import type { RequestView } from "../../core/commands/requests.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useStore } from "../browser/store.ts";
import { Button } from "../kit/button.tsx";
import { Dialog, openDialogs } from "../kit/dialog.tsx";
import { Fact, Facts } from "../kit/list.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Verbatim } from "../tasks/exact-text.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { AllowElsewhere } from "./allow-elsewhere.tsx";
import { isHeldCall } from "./request-words.ts";
import { useRequest } from "./use-request.ts";

interface ConfirmDialogProps {
  request: RequestView;
  computer: ComputerView;
}

export function ConfirmDialog({ request, computer }: ConfirmDialogProps): ReactNode {
  const { shown, access, underWay, error, answer } = useRequest(request, computer);
  const isFree = useStore(openDialogs).length === 0;
  const [isShown, setShown] = useState(false);
  if (isFree && !isShown) setShown(true);
  const { action } = shown;
  const askedBy = revealHidden(shown.askedBy);
  if (!isShown || !isHeldCall(action)) return null;

  const title = action.type === "close" ? `Close the session of ${action.taskKey}` : revealHidden(action.title);
  const allow = access?.obstacle === null && (
    <Button variant="danger" busy={underWay === "allow"} onClick={() => answer("allow")}>
      Allow
    </Button>
  );
  return (
    <Dialog open opensItself onClose={() => answer("deny")} closeLabel="Deny" title={`${title}?`} action={allow}>
      {action.type === "close" ? (
        <>
          <p>
            {askedBy} asks to close session <code>{shortId(action.sessionId)}</code> in {action.project.name}.
          </p>
          <p className="text-muted">
            It asks from {computer.name}. Closing gives the session up, and keeps its files. A task in progress goes
            back to To do.
          </p>
        </>
      ) : (
        <>
          <Facts>
            <Fact name="Asked by">{askedBy}</Fact>
            <Fact name="Project">{action.project.name}</Fact>
            <Fact name="Computer">{computer.name}</Fact>
          </Facts>
          {action.details && <Verbatim text={action.details} />}
        </>
      )}
      {access?.obstacle && <AllowElsewhere request={shown} computer={computer} />}
      <ErrorNotice error={error} />
    </Dialog>
  );
}
