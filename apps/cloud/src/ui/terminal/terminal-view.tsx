"use client";
/** A session's screen on this page's connection, and the ways to type into it. */
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { freshCode } from "../browser/fresh-code.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { lacksProof } from "../computers/access.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { useAccess } from "../computers/use-access.ts";
import type { Problem } from "../computers/view-gate.tsx";
import { MessageBox } from "../conversation/message-box.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { Spinner } from "../kit/spinner.tsx";
import type { Channel } from "../live/connection.ts";
import { useConnection } from "../live/live.tsx";
import { KeyRow } from "./key-row.tsx";
import type { Screen } from "./screen.ts";
import { TerminalInput } from "./terminal-input.ts";
import { TypingLine } from "./typing-line.tsx";
import { watchTerminal } from "./watch-terminal.ts";

const NOT_LOADED = { message: "The terminal could not be loaded. Check your connection." };

export interface TerminalProps {
  sessionId: string;
  computer: ComputerView;
  /** A shell's commands are typed at once or not at all. An agent's messages wait in its computer, from another box. */
  isShell: boolean;
}

export function TerminalView(props: TerminalProps & { onProblem(problem: Problem): void }): ReactNode {
  const { sessionId, computer, isShell, onProblem } = props;
  const computerId = computer.id;
  const userId = useUserId();
  const connection = useConnection();
  const access = useAccess(computer, "steer");
  const send = useOrder();
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const [input, setInput] = useState<TerminalInput>();
  const mayType = access?.obstacle === null;

  const isSilent = useEffectEvent(() => access !== undefined && !lacksProof(access, freshCode()));
  const open = useEffectEvent(async ({ id, binding }: Channel) =>
    requireDone(await send(computerId, { type: "open_input", sessionId, channel: id, binding: binding() }, access)),
  );

  useEffect(() => {
    const host = element.current;
    if (!host) return undefined;
    const opening = import("./screen.ts").then(({ openScreen }) => openScreen(host));
    opening.then(setScreen, () => onProblem(NOT_LOADED));
    return () =>
      void opening.then(
        (opened) => opened.dispose(),
        () => {},
      );
  }, [onProblem]);

  useEffect(() => {
    if (!screen || !connection) return undefined;
    const watching = new AbortController();
    let current: TerminalInput | undefined;
    watchTerminal({
      connection,
      screen,
      userId,
      computerId,
      sessionId,
      signal: watching.signal,
      onShown(channel): void {
        current ??= new TerminalInput(channel, screen, { isSilent, open });
        setInput(current);
      },
      onInputClosed: () => current?.onClosed(),
      onAnswer: (reason) => current?.onAnswer(reason),
      onClose(refusal): void {
        current?.end();
        if (refusal) onProblem(refusal);
      },
    }).catch(() => onProblem(NOT_LOADED));
    return () => {
      watching.abort();
      current?.end();
      // Otherwise the rest of a line that was being typed would open input on the next channel, and go alone.
      screen.blur();
      setInput(undefined);
    };
  }, [screen, connection, userId, computerId, sessionId, onProblem]);

  useEffect(() => {
    if (screen) screen.keyboard = mayType ? input : undefined;
  }, [screen, input, mayType]);

  return (
    <>
      <section
        aria-label="Terminal"
        className="scheme-dark relative isolate overflow-hidden rounded-lg border bg-terminal text-on-terminal has-[textarea:focus]:border-accent"
      >
        <div className="p-2 md:p-3">
          <div
            ref={element}
            className="min-h-[46svh] overflow-x-auto overflow-y-hidden bg-terminal font-mono *:w-max *:min-w-full md:min-h-[66vh]"
          />
        </div>
        <div className="flex min-h-10 items-center gap-3 border-on-terminal/10 border-t px-3 text-xs md:min-h-8">
          {input && (mayType ? <TypingLine input={input} /> : "Read-only")}
        </div>
        {!input && (
          <p role="status" className="absolute inset-0 z-20 flex items-center justify-center gap-2 bg-terminal/80">
            <Spinner />
            Connecting to the terminal…
          </p>
        )}
      </section>
      {mayType && (
        <div className="space-y-2 md:pointer-fine:hidden">
          <KeyRow input={input} />
          {isShell && (
            <MessageBox
              sessionId={sessionId}
              placeholder="Command"
              isForShell
              cannotSend={!input}
              onSend={async ({ text }) => (await input?.submit(text)) === true}
              onFocus={() => input?.onTypingIntent("click")}
            />
          )}
        </div>
      )}
      {access?.obstacle && (
        <Disclosure label="Why this browser cannot type">
          <AccessNotice computer={computer} access={access} purpose="type in its terminals" />
        </Disclosure>
      )}
    </>
  );
}
