"use client";
/** The messages that the computer keeps for an agent: what each waits for, and the ways to take it back or hurry it. */
import { WAIT_WORDS, type WaitingMessage } from "@handback/protocol/link/message";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { useAttempt } from "../browser/use-attempt.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import type { AgentAt } from "./agent-message-box.tsx";
import { matchMessages, unreadMessages } from "./arrange.ts";
import { useConversation } from "./use-conversation.ts";
import { describeSender, UserMessage } from "./user-message.tsx";

type Order = "withdraw_message" | "send_message_now";
type At = Omit<AgentAt, "agent">;

function UnreadMessage({ sessionId, computer, message }: At & { message: WaitingMessage }): ReactNode {
  const { id: messageId, text, fileNames, from, state, waitsFor = "not_ready", problem = "" } = message;
  const access = useAccess(computer, "steer");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const [pressed, setPressed] = useState<Order>();
  const hasFailed = state === "undelivered";

  const button = (type: Order, label: string): ReactNode => (
    <Button
      variant="quiet"
      busy={busy && pressed === type}
      disabled={busy}
      className="text-accent!"
      onClick={() => {
        setPressed(type);
        run(async () => requireDone(await send(computer.id, { type, sessionId, messageId }, access)));
      }}
    >
      {label}
    </Button>
  );
  return (
    <li>
      <UserMessage text={text} fileNames={fileNames} isUnread>
        <p role="status" className={clsx("text-right text-xs", hasFailed ? "text-bad" : "text-muted")}>
          {describeSender(from)}
          {hasFailed ? `Not delivered. ${problem}` : WAIT_WORDS[waitsFor]}
        </p>
        {access?.obstacle === null && (
          <div className="-mt-1 -mr-2 flex text-sm empty:hidden">
            {message.canWithdraw && button("withdraw_message", hasFailed ? "Discard" : "Withdraw")}
            {message.canSendNow && button("send_message_now", hasFailed ? "Send again" : "Interrupt and send now")}
          </div>
        )}
        <ErrorNotice error={error} />
      </UserMessage>
    </li>
  );
}

export function UnreadMessages({ messages, ...at }: At & { messages: readonly WaitingMessage[] }): ReactNode {
  if (messages.length === 0) return null;
  return (
    <ul aria-label="Messages that wait" className="space-y-2">
      {messages.map((message) => (
        <UnreadMessage key={message.id} {...at} message={message} />
      ))}
    </ul>
  );
}

/** For under a terminal, which says itself why the computer cannot be reached. */
export function LiveUnreadMessages(at: At): ReactNode {
  const { events, messages } = useConversation(at.computer.id, at.sessionId, undefined, () => {}).state;
  return <UnreadMessages {...at} messages={unreadMessages(messages, matchMessages(events, messages))} />;
}
