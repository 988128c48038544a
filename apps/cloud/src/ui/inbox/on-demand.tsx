"use client";
/** The parts of the Inbox that load only when there is something for them to show. */
import type { Reply } from "@handback/protocol/tasks/brief";
import dynamic from "next/dynamic";
import { usePathname, useSearchParams } from "next/navigation";
import type { ComponentProps, ReactNode } from "react";

export type DialogKind = "start" | "failure" | Reply["kind"];

export const PromptCard = dynamic(async () => (await import("./prompt-card.tsx")).PromptCard);
export const AnswerForm = dynamic(async () => (await import("../sessions/answer-form.tsx")).AnswerForm);
export const QuietReply = dynamic(async () => (await import("../conversation/quiet-reply.tsx")).QuietReply);
export const CarryOnButton = dynamic(async () => (await import("../conversation/carry-on-button.tsx")).CarryOnButton);
const RequestCard = dynamic(async () => (await import("../requests/request-card.tsx")).RequestCard);
const StartDialog = dynamic(async () => (await import("../tasks/start-button.tsx")).StartDialog, { ssr: false });
const ReplyDialog = dynamic(async () => (await import("../reports/reply-button.tsx")).ReplyDialog, { ssr: false });

export function InlineRequest(props: ComponentProps<typeof RequestCard>): ReactNode {
  return (
    <div className="card overflow-hidden border-warn/40 *:border-t-0 xl:[&_dl]:grid-cols-[5rem_1fr_5rem_1fr]">
      <RequestCard {...props} />
    </div>
  );
}

type LazyDialogProps =
  | { start: Omit<ComponentProps<typeof StartDialog>, "onClose"> }
  | { reply: Omit<ComponentProps<typeof ReplyDialog>, "onClose"> };

/** Closing a dialog changes only the address, which needs no answer from the server. */
export function WhileDialogOpen({ children }: { children: ReactNode }): ReactNode {
  return useSearchParams().has("dialog") && children;
}

export function LazyDialog(props: LazyDialogProps): ReactNode {
  const path = usePathname();
  const query = String(useSearchParams());

  /** An answer may close a dialog that the user has long left for another address. */
  function onClose(): void {
    const isShown = location.pathname === path && String(new URLSearchParams(location.search)) === query;
    if (isShown) history.replaceState(null, "", path);
  }

  return (
    <WhileDialogOpen>
      {"start" in props ? (
        <StartDialog {...props.start} onClose={onClose} />
      ) : (
        <ReplyDialog key={props.reply.offer.reportId} {...props.reply} onClose={onClose} />
      )}
    </WhileDialogOpen>
  );
}
