/** A session's state and what it is doing, in a few words. */
import { isActive, SESSION_STATE_NAMES, type SessionState } from "@handback/protocol/sessions/vocabulary";
import type { ReactNode } from "react";
import { type Doing, standingOf, wordsBeside } from "../../core/sessions/doings.ts";
import type { Tone } from "../kit/badge.tsx";
import { Badge } from "../kit/badge.tsx";

const TONES: Record<SessionState, Tone> = {
  starting: "neutral",
  running: "good",
  stopped: "warn",
  finished: "accent",
  done: "good",
  closed: "neutral",
  failed: "bad",
};

export interface Badged {
  state: SessionState;
  doing: Doing | null;
  /** Its task has been closed, or has a later session, so what this one handed back awaits no review. */
  isPast?: boolean;
}

function toneOf({ state, doing }: Badged): Tone {
  if (!doing || standingOf(doing) === "at_work") return TONES[state];
  return standingOf(doing) === "waits" && doing !== "stopping" ? "neutral" : "warn";
}

export function describeState(session: Badged): { words: string; tone: Tone; pulse: boolean } {
  const name = session.state === "finished" && session.isPast ? "Handed back" : SESSION_STATE_NAMES[session.state];
  const beside = wordsBeside(session);
  return {
    words: beside ? `${name} · ${beside}` : name,
    tone: toneOf(session),
    pulse: session.doing === "starting" || session.doing === "working",
  };
}

export function SessionBadge({ session }: { session: Badged }): ReactNode {
  const { words, ...looks } = describeState(session);
  return <Badge {...looks}>{words}</Badge>;
}

/** The short form, for lists. */
export function LiveBadge({ session }: { session: Badged }): ReactNode {
  const { words, ...looks } = describeState(session);
  const beside = (isActive(session.state) || session.state === "finished") && wordsBeside(session);
  return <Badge {...looks}>{beside ? beside.charAt(0).toUpperCase() + beside.slice(1) : words}</Badge>;
}
