"use client";
/** Whether this browser is linked to a computer, and how to link it. */
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { CopyLine } from "../kit/copy-line.tsx";
import { LOST_KEY } from "./access.ts";
import { commandLine } from "./computer.ts";
import { useAccess } from "./use-access.ts";

export function LinkState({ computer }: { computer: ComputerView }): ReactNode {
  const access = useAccess(computer, "start");
  if (!access) return <span className="text-muted">Checking…</span>;
  if (access.isLinked)
    return (
      <p>
        Linked.{" "}
        {computer.description?.trust.twoFactor === "passkey"
          ? "That counts for nothing while a passkey is wanted."
          : "It needs no codes."}
      </p>
    );
  if (computer.description?.trust.twoFactor === "passkey") return <p>Like every browser, it needs a passkey here.</p>;
  return (
    <div className="space-y-2">
      <p>
        {access.hasLostKey ? `No longer linked. ${LOST_KEY}` : "Not linked at this address."} If you are at{" "}
        {computer.name}, run this there and open its link in this browser:
      </p>
      <CopyLine text={commandLine(computer, "open")} />
      {!access.hasLostKey && Boolean(computer.description?.linkedBrowsers.length) && (
        <p className="text-muted text-xs">
          A link holds for one address. After the server's address changes, link again.
        </p>
      )}
    </div>
  );
}
