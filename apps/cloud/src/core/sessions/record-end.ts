/** What it means for a session that its process has ended. */
import type { FactOf } from "@handback/protocol/link/facts";
import type { Step } from "@handback/protocol/sessions/transitions";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { AccountContext } from "../context.ts";
import { takeStep, undoLaunch } from "../tasks/task-status.ts";
import type { LockedSession } from "./find-session.ts";
import { recordEvent } from "./history.ts";
import { changeRun } from "./runs.ts";

type End = FactOf<"ended">;

function describeEnd({ how, exitCode }: End): string {
  if (how === "stopped") return "Its process was stopped.";
  if (how === "lost") return "Its process went down with the keeper or the computer.";
  if (how === "unstarted") return "Its process could not be started.";
  return exitCode === undefined ? "Its process ended." : `Its process ended with exit code ${exitCode}.`;
}

/** A command that hands a task to an app or a vendor's cloud ends when it has done so, and the work goes on there. */
function stepAtEnd({ task, session }: LockedSession, { how, exitCode, reason }: End): Step | null {
  if (!isActive(session.state)) return null;
  if (!task) return reason === undefined ? "stopped" : "failed";
  const isInTerminal = session.place === "terminal";
  const hasCheckedIn = session.state === "running" && session.stateIfFailed === null;
  const hasBroken = how === "unstarted" || (how === "exited" && (isInTerminal || exitCode !== 0));
  if (hasBroken && !hasCheckedIn) return "failed";
  return isInTerminal ? "stopped" : null;
}

export function recordEnd(ctx: AccountContext, end: End): Promise<void> {
  return changeRun(ctx, end, async (tx, on) => {
    const step = stepAtEnd(on, end);
    const hasFailed = step === "failed";
    const data = {
      live: false,
      activity: null,
      exitCode: end.exitCode,
      lastOutput: hasFailed ? end.lastOutput : undefined,
    };
    await tx.db.session.update({ where: { id: on.session.id }, data });
    const text = (hasFailed && end.reason) || describeEnd(end);
    if (!step) await recordEvent(tx, on.session.id, "terminal_ended", text);
    else if (hasFailed && on.session.stateIfFailed) await undoLaunch(tx, on, text);
    else await takeStep(tx, on, step, { text, session: hasFailed ? { note: text } : {} });
  });
}
