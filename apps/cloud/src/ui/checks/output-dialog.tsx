"use client";
/** What a check has printed, live while it runs. It comes sealed from the computer. */
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { writeOrder } from "../browser/write-order.ts";
import { OfflineNotice } from "../computers/presence.tsx";
import { type Problem, ViewGate } from "../computers/view-gate.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { useConnection } from "../live/live.tsx";

/** The page keeps only the end, so that a check that prints without end cannot fill its memory. */
const KEPT_LENGTH = 200_000;
/** A reader who is this near the end is following it. */
const FOLLOWING_PIXELS = 40;

export interface OutputSource {
  computer: ComputerView;
  sessionId: string;
  runId: string;
  name: string;
}

function Output({ onProblem, ...source }: OutputSource & { onProblem(problem: Problem): void }): ReactNode {
  const { computer, sessionId, runId, name } = source;
  const connection = useConnection();
  const userId = useUserId();
  const [text, setText] = useState("");
  const [hasEnded, setEnded] = useState(false);
  const box = useRef<HTMLPreElement>(null);
  const isFollowing = useRef(true);
  const tellProblem = useEffectEvent(onProblem);

  useEffect(() => {
    if (!connection) return undefined;
    const stop = new AbortController();
    const decoder = new TextDecoder();
    void writeOrder(userId, computer.id, { type: "view_check_output", sessionId, runId, name }).then((order) => {
      if (stop.signal.aborted) return;
      setText("");
      setEnded(false);
      const channel = connection.openChannel(order, {
        onPayload(payload): void {
          const more = decoder.decode(payload, { stream: true });
          setText((before) => (before + more).slice(-KEPT_LENGTH));
        },
        onClose: (refusal) => (refusal ? tellProblem(refusal) : setEnded(true)),
      });
      stop.signal.addEventListener("abort", () => channel.close());
    });
    return () => stop.abort();
  }, [connection, userId, computer.id, sessionId, runId, name]);

  useLayoutEffect(() => {
    if (isFollowing.current) box.current?.scrollTo(0, box.current.scrollHeight);
  });

  return (
    <pre
      ref={box}
      role="log"
      aria-label="Output"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < FOLLOWING_PIXELS;
      }}
      className="card h-[60dvh] overflow-auto whitespace-pre-wrap bg-subtle p-3 font-mono text-xs/5"
    >
      {text || <span className="text-muted">{hasEnded ? "It printed nothing." : "Waiting for output…"}</span>}
    </pre>
  );
}

export function OutputDialog({ onClose, ...source }: OutputSource & { onClose(): void }): ReactNode {
  const { computer, name, runId } = source;
  return (
    <Dialog open wide onClose={onClose} title={`Output of ${name}`} action={null} closeLabel="Close">
      <OfflineNotice computer={computer} meaning="The output is kept only there." />
      {computer.online && (
        <ViewGate computer={computer} noun="output">
          {(onProblem) => <Output key={runId} {...source} onProblem={onProblem} />}
        </ViewGate>
      )}
    </Dialog>
  );
}
