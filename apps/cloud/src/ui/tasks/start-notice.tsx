/** Says why no session has come of a start, of a resume, or of sending work back. */
import type { ReactNode } from "react";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { OfflineNotice } from "../computers/presence.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";

const LAUNCH_NAMES: Record<string, string> = { send_back: "Sending back", resume: "Resume" };

export function describeStart(
  { type, state, reason }: CommandView,
  computerName = "the computer",
): { name: string; text: string } {
  const what = LAUNCH_NAMES[type] ?? "Start";
  if (state === "pending") return { name: `${what} is waiting`, text: `It runs once ${computerName} answers.` };
  if (state === "waiting")
    return { name: `${what} waits to be allowed`, text: `It runs once you allow it on ${computerName}.` };
  return { name: `${what} ${state}`, text: reason ?? `No reason came from ${computerName}.` };
}

export function StartNotice({
  start,
  computer,
}: {
  start: CommandView;
  computer: ComputerView | undefined;
}): ReactNode {
  if (start.state === "pending" && computer && !computer.online) {
    return (
      <OfflineNotice
        computer={computer}
        meaning={
          start.type === "send_back" ? "What you wrote back is waiting for it." : "Your start is waiting for it."
        }
      />
    );
  }
  const isOver = start.state !== "pending" && start.state !== "waiting";
  const { name, text } = describeStart(start, computer?.name);
  return (
    <Notice tone={isOver ? "bad" : "neutral"} title={name}>
      <Explanation text={text} />
      {isOver && start.type === "send_back" && <p>What you wrote is kept in the browser where you wrote it.</p>}
    </Notice>
  );
}
