/** Whether a computer is online. */
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { Badge } from "../kit/badge.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Notice } from "../kit/notice.tsx";
import { commandLine } from "./computer.ts";

export function Presence({ computer }: { computer: ComputerView }): ReactNode {
  return computer.online ? <Badge tone="good">Online</Badge> : <Badge tone="neutral">Offline</Badge>;
}

export function computerOptions(computers: readonly ComputerView[]): { value: string; label: string }[] {
  return computers.map(({ id, name, online }) => ({ value: id, label: online ? name : `${name} (offline)` }));
}

/** For tying a task or a project to a computer. `tiedId` may be a teammate's, and `unset` names the empty choice. */
export function tieOptions(
  computers: readonly ComputerView[],
  tiedId: string,
  unset: string,
): { value: string; label: string }[] {
  const isTeammates = tiedId !== "" && computers.every(({ id }) => id !== tiedId);
  return [
    { value: "", label: unset },
    ...computerOptions(computers),
    ...(isTeammates ? [{ value: tiedId, label: "A teammate's computer" }] : []),
  ];
}

interface OfflineNoticeProps {
  computer: ComputerView;
  meaning: string;
  children?: ReactNode;
}

/** What stands between this browser and a computer, each with its mend. */
export function OfflineNotice({ computer, meaning, children }: OfflineNoticeProps): ReactNode {
  if (computer.online) return null;
  return (
    <Notice tone="warn" title={`${computer.name} is offline`}>
      <p>{meaning} Wake it, or start its relay there:</p>
      <CopyLine text={commandLine(computer, "run")} />
      {children}
    </Notice>
  );
}
