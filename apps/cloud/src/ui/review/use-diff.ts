/** Keeps a session's diff open. What has been read stays on the page while the connection is down. */
import type { Answer, Overview } from "@handback/protocol/review/channel";
import { useEffect, useEffectEvent, useState } from "react";
import { useUserId } from "../browser/account.tsx";
import type { Problem } from "../computers/view-gate.tsx";
import { useConnection } from "../live/live.tsx";
import { type DiffReader, openDiff } from "./diff-reader.ts";

export interface OpenDiff {
  /** Undefined while there is no channel. */
  reader: DiffReader | undefined;
  answer: Answer<Overview> | undefined;
  isReading: boolean;
  /** The files are no longer those that this page first showed. */
  hasChanged: boolean;
  refresh(): void;
}

export function useDiff(computerId: string, sessionId: string, onProblem: (problem: Problem) => void): OpenDiff {
  const connection = useConnection();
  const userId = useUserId();
  const [reader, setReader] = useState<DiffReader>();
  const [answer, setAnswer] = useState<Answer<Overview>>();
  const [isReading, setReading] = useState(true);
  const [firstTree, setFirstTree] = useState<string>();
  const tree = answer && "value" in answer ? answer.value.shown.tree : undefined;
  if (tree && !firstTree) setFirstTree(tree);
  const tellProblem = useEffectEvent(onProblem);

  useEffect(() => {
    if (!connection) return undefined;
    const stop = new AbortController();
    void openDiff({
      ...{ connection, userId, computerId, sessionId, signal: stop.signal },
      onOpen(opened, first): void {
        setReader(opened);
        setAnswer(first);
        setReading(false);
      },
      onClose: (refusal) => tellProblem(refusal ?? { message: "The computer closed it." }),
    });
    return () => {
      stop.abort();
      setReader(undefined);
    };
  }, [connection, userId, computerId, sessionId]);

  function refresh(): void {
    if (!reader) return;
    setReading(true);
    void reader.overview().then((next) => {
      setAnswer(next);
      setReading(false);
    });
  }

  return { reader, answer, isReading, hasChanged: tree !== undefined && tree !== firstTree, refresh };
}
