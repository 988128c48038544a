"use client";
/** A session's terminal as it runs, or what keeps this browser from it. */
import type { ReactNode } from "react";
import { OfflineNotice } from "../computers/presence.tsx";
import { ViewGate } from "../computers/view-gate.tsx";
import { type TerminalProps, TerminalView } from "./terminal-view.tsx";

export function LiveTerminal(props: TerminalProps): ReactNode {
  const { computer } = props;
  if (!computer.online)
    return (
      <OfflineNotice computer={computer} meaning="Its terminal cannot be shown, and what you see here may be behind." />
    );
  return (
    <ViewGate computer={computer} noun="terminal">
      {(onProblem) => <TerminalView {...props} onProblem={onProblem} />}
    </ViewGate>
  );
}
