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
  /** This page has changed the work, and the answer is from before that. */
  isStale: boolean;
  /** The computer has told of an edit since the last reading began. */
  isEdited: boolean;
  refresh(): void;
  refreshAfterChange(): void;
}

export function useDiff(computerId: string, sessionId: string, onProblem: (problem: Problem) => void): OpenDiff {
  const connection = useConnection();
  const userId = useUserId();
  const [reader, setReader] = useState<DiffReader>();
  const [answer, setAnswer] = useState<Answer<Overview>>();
  const [isReading, setReading] = useState(true);
  const [isStale, setStale] = useState(false);
  const [isEdited, setEdited] = useState(false);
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
        setStale(false);
      },
      onEdited: () => setEdited(true),
      onClose: (refusal) => tellProblem(refusal ?? { message: "The computer closed it." }),
    });
    return () => {
      stop.abort();
      setReader(undefined);
    };
  }, [connection, userId, computerId, sessionId]);

  async function read(): Promise<void> {
    if (!reader) return;
    setReading(true);
    setEdited(false);
    setAnswer(await reader.ask({ type: "overview" }));
    setReading(false);
  }

  function refreshAfterChange(): void {
    setStale(true);
    void read().then(() => setStale(false));
  }

  const hasChanged = tree !== undefined && tree !== firstTree;
  return { reader, answer, isReading, hasChanged, isStale, isEdited, refresh: () => void read(), refreshAfterChange };
}
