/** Says why no session has come of a start, of a resume, or of sending work back. */
import type { ReactNode } from "react";
import { cancelLaunchAction } from "../../app/_actions/sessions.ts";
import { isWaiting, type LaunchView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { OfflineNotice } from "../computers/presence.tsx";
import { ActionButton } from "../kit/action-button.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";

const LAUNCH_NAMES: Record<string, string> = { send_back: "Sending back", resume: "Resume", queue: "Queueing" };

export function describeStart(
  { type, state, reason, withdrawal }: LaunchView,
  computerName = "the computer",
): { name: string; text: string } {
  const what = LAUNCH_NAMES[type] ?? "Start";
  if (withdrawal) return { name: `${what} withdrawn`, text: withdrawal };
  if (state === "pending") return { name: `${what} is waiting`, text: `It runs once ${computerName} answers.` };
  if (state === "waiting")
    return { name: `${what} waits to be allowed`, text: `It runs once you allow it on ${computerName}.` };
  return { name: `${what} ${state}`, text: reason ?? `No reason came from ${computerName}.` };
}

interface LaunchProps {
  workspaceId: string;
  start: LaunchView;
}

export function CancelLaunch({ workspaceId, start }: LaunchProps): ReactNode {
  const label = `Cancel ${(LAUNCH_NAMES[start.type] ?? "Start").toLowerCase()}`;
  return <ActionButton label={label} action={cancelLaunchAction.bind(null, workspaceId, { commandId: start.id })} />;
}

export function StartNotice({ computer, ...launch }: LaunchProps & { computer: ComputerView | undefined }): ReactNode {
  const { start } = launch;
  const isOver = !isWaiting(start);
  const cancel = !isOver && <CancelLaunch {...launch} />;
  if (start.state === "pending" && computer && !computer.online) {
    const meaning =
      start.type === "send_back" ? "What you wrote back is waiting for it." : "Your start is waiting for it.";
    return (
      <OfflineNotice computer={computer} meaning={meaning}>
        {cancel}
      </OfflineNotice>
    );
  }
  const { name, text } = describeStart(start, computer?.name);
  return (
    <Notice tone={isOver && !start.withdrawal ? "bad" : "neutral"} title={name}>
      <Explanation text={text} />
      {isOver && start.type === "send_back" && <p>What you wrote is kept in the browser where you wrote it.</p>}
      {cancel}
    </Notice>
  );
}
