"use client";
/** A session's conversation as a chat: it opens at its end, pages backwards, and follows the agent live. */
import type { ConversationRun } from "@handback/protocol/conversation/channel";
import { joinResults } from "@handback/protocol/conversation/events";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import { ArrowDown } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { Problem } from "../computers/view-gate.tsx";
import { Button } from "../kit/button.tsx";
import { SelectBox } from "../kit/fields.tsx";
import { Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import type { AgentAt } from "./agent-message-box.tsx";
import { groupWork, matchMessages, unreadMessages } from "./arrange.ts";
import { useAskedInPlace } from "./asked-in-place.tsx";
import { BlockView, Break } from "./blocks.tsx";
import { type Folds, FoldsContext } from "./folds.tsx";
import { UnreadMessages } from "./unread-messages.tsx";
import { useChatScroll } from "./use-chat-scroll.ts";
import { type OpenConversation, useConversation } from "./use-conversation.ts";

/** Folded steps take little room, so up to this many earlier pages are read unasked until there are rows enough. */
const FILLING = { pages: 4, rows: 12 };

export interface ConversationProps extends AgentAt {
  isLive: boolean;
  isWorking: boolean;
  /** Its parent gives it its height. */
  fillsParent: boolean;
  /** Counts the messages sent from this page. Each takes the reader to the end. */
  sentCount: number;
  /** What the agent waits for the user to answer. */
  asks: ReactNode;
  /** Called once it takes up its room on the page. */
  onShown(): void;
}

function Transcript(props: ConversationProps & OpenConversation & { isLatest: boolean }): ReactNode {
  const { sessionId, computer, agent, isLive, isLatest, fillsParent, sentCount, asks, state, viewer } = props;
  const { run, events, messages, hasEarlier, isLoadingEarlier, problem } = state;
  const isWorking = props.isWorking && isLatest;
  const blocks = useMemo(() => groupWork(joinResults(events)), [events]);
  const matched = useMemo(() => matchMessages(events, messages), [events, messages]);
  const { frame, isAtEnd, toEnd, holdStill } = useChatScroll(events[0]?.id, () => !problem && viewer?.loadEarlier());
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set());
  const folds = useMemo(
    (): Folds => ({
      opened,
      setOpen(ids, isOpen): void {
        holdStill();
        const changed = new Set(ids);
        setOpened(new Set(isOpen ? [...opened, ...ids] : [...opened].filter((id) => !changed.has(id))));
      },
      loadWhole: viewer && ((id): void => viewer.loadWhole(id)),
    }),
    [opened, viewer, holdStill],
  );

  const filledPages = useRef(0);
  const isSparse = hasEarlier && !isLoadingEarlier && !problem && blocks.length < FILLING.rows;
  useEffect(() => {
    if (viewer && isSparse && filledPages.current++ < FILLING.pages) viewer.loadEarlier();
  }, [viewer, isSparse]);
  useEffect(() => {
    if (sentCount > 0) toEnd();
  }, [sentCount, toEnd]);
  useAskedInPlace(
    useCallback(() => {
      toEnd();
      frame.current?.scrollIntoView({ block: "center" });
    }, [toEnd, frame]),
  );

  const height = isLive ? "h-[54svh] md:h-[66vh]" : "max-h-[70svh]";
  return (
    <div className={clsx("relative flex min-h-0 flex-col", fillsParent && "flex-1")}>
      <div
        ref={frame}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
        tabIndex={0}
        data-transcript
        className={clsx(
          "-outline-offset-2 relative overflow-y-auto [overflow-anchor:none]",
          fillsParent ? "min-h-0 flex-1 overscroll-contain" : height,
        )}
      >
        <div className="flex flex-col gap-3.5 p-4 md:px-5">
          {hasEarlier && (
            <Button variant="quiet" busy={isLoadingEarlier} disabled={!viewer} onClick={() => viewer?.loadEarlier()}>
              Show earlier
            </Button>
          )}
          {!hasEarlier && events.length > 0 && <Break>The conversation begins here</Break>}
          <FoldsContext value={folds}>
            {blocks.map((block, index) => (
              <BlockView
                key={block.id}
                block={block}
                message={matched.get(block.id)}
                isWorking={isWorking && index === blocks.length - 1}
              />
            ))}
          </FoldsContext>
          {run === undefined && !problem && (
            <p role="status" className="flex items-center justify-center gap-2 py-10 text-muted">
              <Spinner />
              Opening the conversation…
            </p>
          )}
          {run !== undefined && events.length === 0 && !hasEarlier && !isWorking && (
            <p className="py-10 text-center text-muted">
              {isLive && isLatest
                ? "Nothing has been said yet."
                : `${computer.name} has no record of this conversation.`}
            </p>
          )}
          {problem && <Notice tone="warn">{problem}</Notice>}
          {isWorking && run !== undefined && !asks && (
            <p role="status" className="flex items-center gap-2 text-muted text-sm">
              <span className="mx-1 size-1.5 rounded-full bg-accent motion-safe:animate-pulse" />
              {agent} is working…
            </p>
          )}
          <UnreadMessages {...{ sessionId, computer }} messages={unreadMessages(messages, matched)} />
          {asks}
        </div>
      </div>
      {!isAtEnd && (
        <Button
          icon={<ArrowDown />}
          className="-translate-x-1/2 absolute bottom-3 left-1/2 rounded-full! shadow-md"
          onClick={toEnd}
        >
          {asks ? "Waiting for you" : "Latest"}
        </Button>
      )}
    </div>
  );
}

function describeRun({ agent, startedAt }: ConversationRun, index: number, all: ConversationRun[]): string {
  const when = new Date(startedAt).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  return `Run ${index + 1} of ${all.length} · ${programName(agent)} · ${when}`;
}

export function ConversationView(props: ConversationProps & { onProblem(problem: Problem): void }): ReactNode {
  const { computer, sessionId, fillsParent, sentCount, onProblem } = props;
  // Undefined for the latest, whichever that comes to be. A message goes to the latest, and so takes the reader there.
  const [choice, setChoice] = useState<{ run: number; sentCount: number }>();
  const chosenRun = choice?.sentCount === sentCount ? choice.run : undefined;
  const open = useConversation(computer.id, sessionId, chosenRun, onProblem);
  const { runs, run } = open.state;
  const latest = runs.at(-1)?.run;
  const tellShown = useEffectEvent(props.onShown);
  const hasOpened = run !== undefined;
  useEffect(() => {
    if (hasOpened) tellShown();
  }, [hasOpened]);
  return (
    <section
      aria-label="Conversation"
      className={clsx("flex min-h-0 flex-col border-y max-md:-mx-4 md:rounded-lg md:border-x", fillsParent && "flex-1")}
    >
      {runs.length > 1 && (
        <div className="border-b px-4 py-2 md:px-2 md:*:w-fit">
          <SelectBox
            aria-label="Run"
            value={String(chosenRun ?? latest)}
            options={runs.map((one, index) => ({ value: String(one.run), label: describeRun(one, index, runs) }))}
            onChange={(value) => setChoice(Number(value) === latest ? undefined : { run: Number(value), sentCount })}
          />
        </div>
      )}
      <Transcript key={chosenRun} {...props} {...open} isLatest={latest === undefined || run === latest} />
    </section>
  );
}
