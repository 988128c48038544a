"use client";
/** Gives a message to an agent's computer, which keeps it until the agent can take it. */
import { mediaTypeOr } from "@handback/protocol/attachments/rules";
import { MESSAGE_TOO_LARGE, type MessageFile, WHOLE_MESSAGE_BYTES } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import { type ReactNode, useEffect, useRef } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { writeProved } from "../browser/use-order.ts";
import { usePinnedIdentity } from "../computers/identity.tsx";
import { useAccess } from "../computers/use-access.ts";
import { useConnection } from "../live/live.tsx";
import { MessageBox, type WrittenMessage } from "./message-box.tsx";
import { messageIdOf } from "./message-id.ts";
import { sendMessage } from "./send-message.ts";

export interface AgentAt {
  sessionId: string;
  /** Its name. */
  agent: string;
  computer: ComputerView;
}

async function readFile(file: File): Promise<MessageFile> {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal("invalid_input", `${file.name} could not be read. Remove it, and attach it again.`);
  });
  return { name: file.name, type: mediaTypeOr(file.type), bytes: new Uint8Array(bytes) };
}

/** It shows nothing to a browser that the computer would refuse. */
export function AgentMessageBox({ sessionId, agent, computer, onSent }: AgentAt & { onSent?(): void }): ReactNode {
  const userId = useUserId();
  const connection = useConnection();
  const access = useAccess(computer, "steer");
  const pinned = usePinnedIdentity(computer);
  const lost = useRef(AbortSignal.abort());
  useEffect(() => {
    if (!connection) return undefined;
    const lifetime = new AbortController();
    lost.current = lifetime.signal;
    return () => lifetime.abort();
  }, [connection]);

  async function send(written: WrittenMessage, onProgress: (share: number) => void): Promise<boolean> {
    if (!connection) throw new Refusal("unavailable", "This page is not connected. Try again in a moment.");
    if (written.files.reduce((sum, { size }) => sum + size, 0) > WHOLE_MESSAGE_BYTES) {
      throw new Refusal("invalid_input", MESSAGE_TOO_LARGE);
    }
    const [id, files] = await Promise.all([messageIdOf(written), Promise.all(written.files.map(readFile))]);
    const order = await writeProved(userId, computer.id, { type: "send_message", sessionId }, access);
    await sendMessage(connection, order, { id, text: written.text, files }, lost.current, onProgress);
    onSent?.();
    return true;
  }

  if (access?.obstacle) return null;
  return (
    <div className="space-y-2">
      <MessageBox
        sessionId={sessionId}
        placeholder={`Message ${agent}`}
        cannotSend={!connection || !access || !computer.online || pinned !== computer.fingerprint}
        onSend={send}
      />
      {!computer.online && (
        <p className="text-muted text-xs">What you write stays here until {computer.name} is back.</p>
      )}
    </div>
  );
}
