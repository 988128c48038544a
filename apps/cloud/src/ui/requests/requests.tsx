"use client";
/** What waits for the owner's yes or no, on whichever page is open. Its parts load when there is something to show. */
import dynamic from "next/dynamic";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import type { RequestView } from "../../core/commands/requests.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useStore } from "../browser/store.ts";
import type { RequestsProps } from "./request-tray.tsx";
import { isHeldCall } from "./request-words.ts";
import { turnedDown } from "./turned-down.ts";

const RequestTray = dynamic(async () => (await import("./request-tray.tsx")).RequestTray, { ssr: false });
const ConfirmDialog = dynamic(async () => (await import("./confirm-dialog.tsx")).ConfirmDialog, { ssr: false });
const TurnedDownDialog = dynamic(async () => (await import("./turned-down-dialog.tsx")).TurnedDownDialog, {
  ssr: false,
});

export function Requests({ requests, computers }: RequestsProps): ReactNode {
  const launches = requests.filter(({ action }) => !isHeldCall(action));
  // With its computer offline no answer could close a dialog, and it would hold the whole page.
  const computerOf = ({ computerId }: RequestView): ComputerView | undefined =>
    computers.find(({ id, online }) => online && id === computerId);
  const call = requests.find((request) => isHeldCall(request.action) && computerOf(request));
  const computer = call && computerOf(call);
  // The Inbox has them among its rows.
  const isInbox = useSelectedLayoutSegment() === null;
  const failure = useStore(turnedDown);
  return (
    <>
      {failure && requests.every(({ id }) => id !== failure.requestId) && <TurnedDownDialog {...failure} />}
      {launches.length > 0 && !isInbox && <RequestTray requests={launches} computers={computers} />}
      {call && computer && <ConfirmDialog key={call.id} request={call} computer={computer} />}
    </>
  );
}
