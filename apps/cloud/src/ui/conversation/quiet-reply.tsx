"use client";
/** An agent whose turn is over, in the Inbox: its last words, and the ways to get it going again. */
import { decodeConversation, encodeConversation } from "@handback/protocol/conversation/channel";
import { type ReactNode, useEffect, useState } from "react";
import { useUserId } from "../browser/account.tsx";
import { AccessNotice } from "../computers/access-notice.tsx";
import { IdentityWarning, usePinnedIdentity } from "../computers/identity.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Markdown } from "../kit/markdown.tsx";
import { useConnection } from "../live/live.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { type AgentAt, AgentMessageBox } from "./agent-message-box.tsx";
import { CarryOnButton } from "./carry-on-button.tsx";
import { openConversation } from "./open-conversation.ts";

/** It asks the user for no code or touch. Without one, the row says only that the agent is quiet. */
function LastWords({ sessionId, agent, computer, children }: AgentAt & { children: ReactNode }): ReactNode {
  const userId = useUserId();
  const connection = useConnection();
  const mayView = useAccess(computer, "view")?.obstacle === null && computer.online;
  const computerId = computer.id;
  const [words, setWords] = useState<string | null>(null);
  useEffect(() => {
    if (!connection || !mayView) return undefined;
    const stop = new AbortController();
    void openConversation({
      ...{ connection, userId, computerId, sessionId, signal: stop.signal },
      onPayload(bytes): void {
        const payload = decodeConversation(bytes);
        if (payload.type === "last_words") setWords(payload.text);
        if (payload.type === "last_words" || payload.type === "problem") stop.abort();
      },
      onClose: () => {},
    }).then((channel) => channel?.send(encodeConversation({ type: "last_words" })));
    return () => stop.abort();
  }, [connection, mayView, userId, computerId, sessionId]);

  if (!words) return children;
  return (
    // The end of a long text is in view, since that is where an agent asks.
    <blockquote
      aria-label={`Last words of ${agent}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll a long one
      tabIndex={0}
      className="flex max-h-52 flex-col-reverse overflow-y-auto rounded-lg bg-subtle px-3 py-2.5"
    >
      <Markdown>{revealHidden(words)}</Markdown>
    </blockquote>
  );
}

interface QuietReplyProps extends AgentAt {
  /** Changes with each turn that ends. */
  turn: string;
  advice: string;
  /** The advice is more than the last words would say. */
  keepsAdvice: boolean;
  /** More buttons. */
  children: ReactNode;
}

export function QuietReply({ turn, advice, keepsAdvice, children, ...at }: QuietReplyProps): ReactNode {
  const { computer } = at;
  const access = useAccess(computer, "steer");
  const pinned = usePinnedIdentity(computer);
  const hint = <p className="text-muted text-sm">{advice}</p>;
  return (
    <div className="space-y-2.5">
      <LastWords key={turn} {...at}>
        {!keepsAdvice && hint}
      </LastWords>
      {keepsAdvice && hint}
      <AccessNotice computer={computer} access={access} purpose="reply to its agents" />
      {pinned && pinned !== computer.fingerprint && <IdentityWarning computer={computer} pinned={pinned} />}
      <AgentMessageBox {...at} />
      <div className="flex flex-wrap justify-end gap-2 max-md:*:flex-auto">
        {children}
        <CarryOnButton {...at} />
      </div>
    </div>
  );
}
