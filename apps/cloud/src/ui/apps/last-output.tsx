"use client";
/** What an app printed before it exited, read from its computer over a sealed channel. */
import { decodeTerminal } from "@handback/protocol/link/terminal";
import { type ReactNode, useEffect, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { writeOrder } from "../browser/write-order.ts";
import { type Problem, ViewGate } from "../computers/view-gate.tsx";
import { useConnection } from "../live/live.tsx";

interface LastOutputProps {
  sessionId: string;
  computer: ComputerView;
}

function Output({
  sessionId,
  computer: { id },
  onProblem,
}: LastOutputProps & { onProblem(problem: Problem): void }): ReactNode {
  const userId = useUserId();
  const connection = useConnection();
  const [text, setText] = useState<string>();
  useEffect(() => {
    if (!connection) return undefined;
    const opening = writeOrder(userId, id, { type: "view_terminal", sessionId }).then((order) =>
      connection.openChannel(order, {
        onPayload(payload): void {
          const message = decodeTerminal(payload);
          if (message?.type === "output") setText(new TextDecoder().decode(message.bytes));
        },
        onClose: (refusal) => refusal && onProblem(refusal),
      }),
    );
    const opened = opening.catch(() =>
      onProblem({ message: "The output could not be loaded. Check your connection." }),
    );
    return () => void opened.then((channel) => channel?.close());
  }, [connection, userId, id, sessionId, onProblem]);
  return (
    <section aria-label="Last output" className="rounded-lg border bg-terminal p-3 text-on-terminal">
      <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{text ?? "Reading its output…"}</pre>
    </section>
  );
}

export function LastOutput(props: LastOutputProps): ReactNode {
  return (
    <ViewGate computer={props.computer} noun="terminal">
      {(onProblem) => <Output {...props} onProblem={onProblem} />}
    </ViewGate>
  );
}
