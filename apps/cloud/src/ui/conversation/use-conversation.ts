/** Keeps a session's conversation open. What has been read stays on the page while the connection is down. */
import { type ConversationState, ConversationViewer, NO_CONVERSATION } from "@handback/protocol/conversation/viewer";
import { useEffect, useEffectEvent, useState } from "react";
import { useUserId } from "../browser/account.tsx";
import type { Problem } from "../computers/view-gate.tsx";
import { useConnection } from "../live/live.tsx";
import { openConversation } from "./open-conversation.ts";

export interface OpenConversation {
  state: ConversationState;
  /** Undefined while there is no channel. */
  viewer: ConversationViewer | undefined;
}

/** Without a run it shows the latest. */
export function useConversation(
  computerId: string,
  sessionId: string,
  run: number | undefined,
  onProblem: (problem: Problem) => void,
): OpenConversation {
  const connection = useConnection();
  const userId = useUserId();
  const [state, setState] = useState(NO_CONVERSATION);
  const [viewer, setViewer] = useState<ConversationViewer>();
  const tellProblem = useEffectEvent(onProblem);

  useEffect(() => {
    if (!connection) return undefined;
    const stop = new AbortController();
    let opened: ConversationViewer | undefined;
    const show = (next: ConversationState): void => {
      if (next.run !== undefined || next.problem) setState(next);
    };
    void openConversation({
      ...{ connection, userId, computerId, sessionId, signal: stop.signal },
      onPayload: (payload) => opened?.receive(payload),
      onClose: (refusal) => tellProblem(refusal ?? { message: "The computer closed it." }),
    }).then((channel) => {
      opened = channel && new ConversationViewer(channel.send, show);
      setViewer(opened);
    });
    return () => {
      stop.abort();
      setViewer(undefined);
    };
  }, [connection, userId, computerId, sessionId]);

  useEffect(() => viewer?.open(run), [viewer, run]);
  return { state, viewer };
}
