"use client";
/** The two ways to look at an agent, its conversation and its terminal, with one box for messages under both. */
import { clsx } from "clsx";
import { Maximize2, MessagesSquare, Minimize2, SquareTerminal } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useRemembered } from "../browser/use-remembered.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { OfflineNotice } from "../computers/presence.tsx";
import { useAccess } from "../computers/use-access.ts";
import { ViewGate } from "../computers/view-gate.tsx";
import { Button, IconButton } from "../kit/button.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { LiveTerminal } from "../terminal/live-terminal.tsx";
import { type AgentAt, AgentMessageBox } from "./agent-message-box.tsx";

const ConversationView = dynamic(async () => (await import("./conversation-view.tsx")).ConversationView, {
  loading: () => <div className="h-[54svh] md:h-[66vh]" />,
});
const LiveUnreadMessages = dynamic(async () => (await import("./unread-messages.tsx")).LiveUnreadMessages, {
  loading: () => null,
});

/** Each is also a fragment that links can name. */
const VIEWS = {
  conversation: { label: "Conversation", icon: <MessagesSquare /> },
  terminal: { label: "Terminal", icon: <SquareTerminal /> },
};
type View = keyof typeof VIEWS;

/** Below Tailwind's `md`. */
const PHONE = "(width < 48rem)";

/**
 * A link's fragment comes first, and then what was chosen for this session in this tab. Otherwise a phone shows the
 * conversation, and a wide screen what was last chosen on one. Undefined until the page knows its screen.
 */
function useView(sessionId: string): [View | undefined, (view: View) => void] {
  const [inTab, setInTab] = useRemembered<{ view?: View }>("sessionStorage", `view:${sessionId}`, {});
  const [usual, setUsual] = useRemembered<{ view: View }>("localStorage", "view", { view: "terminal" });
  const [arrival, setArrival] = useState<{ isPhone: boolean; linked?: View | undefined }>();
  useLayoutEffect(() => {
    const linked = (Object.keys(VIEWS) as View[]).find((view) => location.hash === `#${view}`);
    setArrival({ isPhone: matchMedia(PHONE).matches, linked });
  }, []);

  function choose(view: View): void {
    const isPhone = matchMedia(PHONE).matches;
    if (arrival?.linked) history.replaceState(null, "", location.pathname + location.search);
    setArrival({ isPhone });
    setInTab({ view });
    if (!isPhone) setUsual({ view });
  }

  return [arrival && (arrival.linked ?? inTab.view ?? (arrival.isPhone ? "conversation" : usual.view)), choose];
}

interface SessionViewsProps extends AgentAt {
  run: number;
  isLive: boolean;
  isWorking: boolean;
  /** No report stands above it that the user may have come for. */
  isMainThing: boolean;
  /** The prompts and questions that can be answered on the page. */
  asks: ReactNode;
  /** Says what the agent waits for, if only its terminal can answer that. */
  needsTerminal: string | undefined;
}

export function SessionViews(props: SessionViewsProps): ReactNode {
  const { run, isLive, isWorking, isMainThing, asks, needsTerminal, ...at } = props;
  const { sessionId, computer } = at;
  const access = useAccess(computer, "steer");
  const [preferred, choose] = useView(sessionId);
  const [{ sentCount }, setSent] = useRemembered("sessionStorage", `sent:${sessionId}`, { sentCount: 0 });
  const [wantsFullScreen, setFullScreen] = useState(false);
  // The page of a session that has ended is for its result, so its conversation is folded unless it was being read.
  const [isUnfolded, setUnfolded] = useState(false);
  const isReading = preferred === "conversation";
  if (isLive && preferred && isUnfolded !== isReading) setUnfolded(isReading);
  const view = isLive ? preferred : isUnfolded && "conversation";
  const isFullScreen = wantsFullScreen && view === "conversation";

  const whole = useRef<HTMLDivElement>(null);
  const hasBeenShown = useRef(false);
  /** On a phone the latest words and the box would be below the screen. A page that the user has scrolled stays put. */
  function bringEndIntoView(): void {
    const isWanted = !hasBeenShown.current && isLive && isMainThing && scrollY === 0 && matchMedia(PHONE).matches;
    hasBeenShown.current = true;
    if (isWanted) whole.current?.scrollIntoView({ block: "nearest" });
  }

  const toTerminal = needsTerminal && (
    <div className="flex flex-wrap items-center justify-between gap-2 rounded-lg border border-warn/25 bg-warn/5 p-3">
      <p className="font-medium">{needsTerminal}</p>
      <Button icon={<SquareTerminal />} onClick={() => choose("terminal")}>
        Answer in the terminal
      </Button>
    </div>
  );
  const conversation = computer.online ? (
    <ViewGate computer={computer} noun="conversation">
      {(onProblem) => (
        <>
          <ConversationView
            {...{ ...at, isLive, isWorking, sentCount, onProblem }}
            onShown={bringEndIntoView}
            fillsParent={isFullScreen}
            asks={asks || toTerminal}
          />
          {isLive && access?.obstacle && (
            <Disclosure label="Why this browser cannot send messages">
              <AccessNotice computer={computer} access={access} purpose="send its agents messages" />
            </Disclosure>
          )}
        </>
      )}
    </ViewGate>
  ) : (
    <OfflineNotice computer={computer} meaning="The conversation is kept only there, so it cannot be shown." />
  );

  return (
    <div
      ref={whole}
      className={clsx(
        "flex scroll-mb-[calc(4rem+env(safe-area-inset-bottom))] flex-col gap-2",
        isFullScreen &&
          "fixed inset-0 z-25 m-0! bg-surface px-4 pt-[max(0.5rem,env(safe-area-inset-top))] pb-[max(0.5rem,env(safe-area-inset-bottom))]",
      )}
    >
      <div className="relative flex items-center justify-between gap-2">
        {Object.keys(VIEWS).map((name) => (
          <span key={name} id={name} className="-top-16 absolute" />
        ))}
        {isLive ? (
          <fieldset aria-label="View" className="flex rounded-lg bg-hover p-0.5">
            {(Object.keys(VIEWS) as View[]).map((name) => (
              <Button
                key={name}
                variant="quiet"
                icon={VIEWS[name].icon}
                aria-pressed={view === name}
                className="h-9! aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs md:h-7!"
                onClick={() => choose(name)}
              >
                {VIEWS[name].label}
              </Button>
            ))}
          </fieldset>
        ) : (
          <Button icon={<MessagesSquare />} aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? "Hide the conversation" : "Show the conversation"}
          </Button>
        )}
        {view === "conversation" && (
          <IconButton
            label={isFullScreen ? "Leave full screen" : "Full screen"}
            icon={isFullScreen ? <Minimize2 /> : <Maximize2 />}
            onClick={() => setFullScreen(!isFullScreen)}
          />
        )}
      </div>
      {view === "conversation" && conversation}
      {view === "terminal" && <LiveTerminal key={run} sessionId={sessionId} computer={computer} isShell={false} />}
      {view === "terminal" && sentCount > 0 && computer.online && (
        <LiveUnreadMessages key={computer.connectionId} sessionId={sessionId} computer={computer} />
      )}
      {isLive && <AgentMessageBox {...at} onSent={() => setSent({ sentCount: sentCount + 1 })} />}
    </div>
  );
}
