"use client";
/** Gets an agent whose turn is over going again, with a reply or with Carry on. */
import { Refusal } from "@handback/protocol/refusal";
import { Play } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { requireDone, useOrder, writeProved } from "../browser/use-order.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { IdentityWarning, usePinnedIdentity } from "../computers/identity.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { TextArea } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { useConnection } from "../live/live.tsx";
import { sendMessage } from "./send-message.ts";

interface MessageFormProps {
  sessionId: string;
  computer: ComputerView;
  /** More buttons. */
  children?: ReactNode;
}

export function MessageForm({ sessionId, computer, children }: MessageFormProps): ReactNode {
  const draft = useDraft(`reply:${sessionId}`, { text: "" });
  const { text } = draft.values;
  const userId = useUserId();
  const connection = useConnection();
  const access = useAccess(computer, "steer");
  const pinned = usePinnedIdentity(computer);
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const lost = useRef(AbortSignal.abort());
  useEffect(() => {
    if (!connection) return undefined;
    const lifetime = new AbortController();
    lost.current = lifetime.signal;
    return () => lifetime.abort();
  }, [connection]);

  async function reply(): Promise<void> {
    if (!text.trim()) throw new Refusal("invalid_input", "Write a reply first.");
    if (!connection) throw new Refusal("unavailable", "This page is not connected. Try again in a moment.");
    const order = await writeProved(userId, computer.id, { type: "send_message", sessionId }, access);
    await sendMessage(connection, order, { id: crypto.randomUUID(), text, files: [] }, lost.current);
    draft.reset();
  }

  const carryOn = async (): Promise<void> =>
    requireDone(await send(computer.id, { type: "carry_on", sessionId }, access));
  const canSend = computer.online && access?.obstacle === null;
  const hasText = text.trim() !== "";

  return (
    <Form busy={busy} onSubmit={() => run(reply)}>
      <div className="space-y-3">
        <TextArea label="Your reply" className="min-h-16" readOnly={busy} {...draft.bind("text")} />
        <AccessNotice computer={computer} access={access} purpose="reply to its agents" />
        {pinned && pinned !== computer.fingerprint && <IdentityWarning computer={computer} pinned={pinned} />}
        <ErrorNotice error={error} />
        {!computer.online && (
          <p className="text-muted text-xs">{computer.name} is offline. What you write stays here until it is back.</p>
        )}
        <div className="flex flex-wrap justify-end gap-2 max-md:*:flex-auto">
          {children}
          {hasText ? (
            <Button key="reply" type="submit" variant="primary" busy={busy} disabled={!canSend || !connection}>
              Send reply
            </Button>
          ) : (
            <Button variant="primary" icon={<Play />} busy={busy} disabled={!canSend} onClick={() => run(carryOn)}>
              Carry on
            </Button>
          )}
        </div>
      </div>
    </Form>
  );
}
