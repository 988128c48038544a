/** What is holding a session up, and what to do. */

import type { Prompt } from "@handback/protocol/sessions/prompts";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { attendedUntil } from "../../core/sessions/quiet.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { commandLine } from "../computers/computer.ts";
import { CarryOnButton } from "../inbox/on-demand.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { isAskedOnCard, problemOf } from "./session-problem.ts";

interface ProblemNoticeProps {
  session: SessionView;
  /** Undefined if it is a teammate's, or there is none. */
  computer: ComputerView | undefined;
  /** Those that have a card on the page. */
  prompts: readonly Prompt[];
  now: Date;
}

export function ProblemNotice({ session, computer, prompts, now }: ProblemNoticeProps): ReactNode {
  const problem = problemOf(session, now);
  if (!problem || isAskedOnCard(session, prompts, now)) return null;
  // The notice would push the terminal down under its typist's hands, at every turn.
  if (session.activity === "idle" && problem.takesReply && (attendedUntil(session) ?? now) > now) return null;
  if (session.isTeammates) {
    return (
      <Notice tone="neutral" title={problem.title}>
        <p>{session.endReason ?? "It is a teammate's session, so it is for them to look into."}</p>
      </Notice>
    );
  }
  return (
    <Notice tone={problem.tone} title={problem.title}>
      {session.state === "failed" ? <Explanation text={problem.text} /> : <p>{problem.text}</p>}
      {problem.takesReply && computer && <CarryOnButton sessionId={session.id} computer={computer} />}
      {problem.inTerminal && !problem.takesReply && computer && (
        <>
          <p>
            {computer.online
              ? `Answer in the terminal below, or run this on ${computer.name}:`
              : `${computer.name} is offline, so this cannot be answered from here. Run this there:`}
          </p>
          <CopyLine text={commandLine(computer, `attach ${session.shortId}`)} />
        </>
      )}
      {session.state === "failed" && <LastOutput session={session} />}
    </Notice>
  );
}

/** How a CLI that failed to start ended. */
export function LastOutput({ session }: { session: SessionView }): ReactNode {
  if (!session.lastOutput && session.exitCode === null) return null;
  return (
    <figure className="rounded-md bg-terminal p-3 text-on-terminal text-xs">
      <figcaption className="opacity-70">
        {[
          session.exitCode !== null && `Exit code ${session.exitCode}`,
          session.lastOutput ? "Last output" : "No output",
        ]
          .filter(Boolean)
          .join(" · ")}
      </figcaption>
      {session.lastOutput && <pre className="mt-1.5 whitespace-pre-wrap leading-5">{session.lastOutput}</pre>}
    </figure>
  );
}
