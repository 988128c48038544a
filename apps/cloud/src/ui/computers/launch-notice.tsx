"use client";
/** What a computer will do with a launch, said before it is sent. */
import { ACTIONS } from "@handback/protocol/commands/actions";
import { Hand, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { freshCode, latestCode } from "../browser/fresh-code.ts";
import { useStore } from "../browser/store.ts";
import { type Access, lacksProof } from "./access.ts";
import { AccessNotice } from "./access-notice.tsx";
import { OfflineNotice } from "./presence.tsx";

const MINUTES = ACTIONS.start.lifetime.milliseconds / 60_000;

interface LaunchNoticeProps {
  computer: ComputerView;
  access: Access | undefined;
  isQueue?: boolean;
}

export function LaunchNotice({ computer, access, isQueue }: LaunchNoticeProps): ReactNode {
  useStore(latestCode);
  if (!access) return null;
  if (access.obstacle) return <AccessNotice computer={computer} access={access} purpose="start agents on it" />;
  const does = isQueue
    ? "start each in turn, even with this browser closed"
    : `start it ${computer.online ? "at once" : "when it is back"}`;
  const Icon = access.waits ? Hand : Zap;
  return (
    <>
      <p className="flex gap-2 text-muted">
        <Icon className="mt-0.75 md:mt-0.5" />
        <span>
          {access.waits
            ? `${computer.name} will ask first, and wait ${MINUTES} minutes for you to allow it there.`
            : `${computer.name} will ${does}.`}
          {lacksProof(access, freshCode()) &&
            ` You will be asked for ${access.passkeys.length > 0 ? "your passkey" : "a code"}.`}
        </span>
      </p>
      <OfflineNotice
        computer={computer}
        meaning={`${isQueue ? "The approval" : "A start"} waits ${MINUTES} minutes for it.`}
      />
    </>
  );
}
