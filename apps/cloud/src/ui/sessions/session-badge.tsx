/** A session's state and activity in a few words. */
import { ACTIVITY_WORDS, type Activity, isActive, type SessionState } from "@handback/protocol/sessions/vocabulary";
import type { ReactNode } from "react";
import type { Tone } from "../kit/badge.tsx";
import { Badge } from "../kit/badge.tsx";

const STATES: Record<SessionState, { name: string; tone: Tone }> = {
  starting: { name: "Starting", tone: "neutral" },
  running: { name: "Running", tone: "good" },
  stopped: { name: "Stopped", tone: "warn" },
  finished: { name: "Finished", tone: "accent" },
  done: { name: "Done", tone: "good" },
  closed: { name: "Closed", tone: "neutral" },
  failed: { name: "Failed", tone: "bad" },
};

interface Doing {
  state: SessionState;
  activity: Activity | null;
}

export function describeState({ state, activity }: Doing): { words: string; tone: Tone; pulse: boolean } {
  const { name, tone } = STATES[state];
  const shown = isActive(state) ? activity : null;
  const waits = shown?.startsWith("waiting");
  return {
    words: shown ? `${name} · ${ACTIVITY_WORDS[shown]}` : name,
    tone: waits ? "warn" : tone,
    pulse: !waits && (state === "starting" || shown === "working"),
  };
}

export function SessionBadge(doing: Doing): ReactNode {
  const { words, ...looks } = describeState(doing);
  return <Badge {...looks}>{words}</Badge>;
}

/** The short form, for lists. On a computer that is offline, what an agent was last seen doing may be long over. */
export function LiveBadge({ session, isOffline }: { session: Doing; isOffline: boolean }): ReactNode {
  if (isOffline && isActive(session.state)) return <Badge tone="neutral">Computer offline</Badge>;
  const { words, ...looks } = describeState(session);
  const activity = session.activity && ACTIVITY_WORDS[session.activity];
  return <Badge {...looks}>{activity ? activity.charAt(0).toUpperCase() + activity.slice(1) : words}</Badge>;
}
