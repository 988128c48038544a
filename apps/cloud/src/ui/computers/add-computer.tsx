"use client";
/** Makes a pairing code, and shows the lines that use it until a computer has joined and connected. */
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { createPairingCodeAction } from "../../app/_actions/computers.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useNow } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { minutesLeft } from "../kit/time-ago.tsx";
import { commandLine } from "./computer.ts";

interface AddComputerProps {
  serverUrl: string;
  /** Only the server's own computer can reach that address. */
  isLocal: boolean;
  phonePath: string;
  computers: readonly ComputerView[];
}

function Arrived({ computer }: { computer: ComputerView }): ReactNode {
  return (
    <Notice tone="good" title={`${computer.name} is ${computer.online ? "paired and online" : "paired"}`}>
      <p>To keep its relay running, also after a restart, run this there:</p>
      <CopyLine text={commandLine(computer, "service install")} />
    </Notice>
  );
}

export function AddComputer({ serverUrl, isLocal, phonePath, computers }: AddComputerProps): ReactNode {
  const [offer, setOffer] = useState<{ code: string; expiresAt: Date; known: string[] }>();
  const [requestId, setRequestId] = useState(() => crypto.randomUUID());
  const { busy, error, run } = useAttempt();
  const now = useNow();
  const arrived = offer && computers.find(({ id }) => !offer.known.includes(id));

  async function add(): Promise<void> {
    setOffer({ ...(await unwrap(createPairingCodeAction({}, requestId))), known: computers.map(({ id }) => id) });
    setRequestId(crypto.randomUUID());
  }

  if (!offer || arrived || offer.expiresAt.getTime() <= now) {
    return (
      <div className="space-y-3">
        {arrived && <Arrived computer={arrived} />}
        <ErrorNotice error={error} />
        <Button
          variant={computers.length === 0 ? "primary" : "plain"}
          icon={<Plus />}
          busy={busy}
          onClick={() => run(add)}
        >
          Add a computer
        </Button>
      </div>
    );
  }
  return (
    <section aria-label="Add a computer" className="card space-y-3 p-4">
      <h2 className="font-semibold text-base">Add a computer</h2>
      <p>Paste these two lines into a terminal there. It needs Node 20.19 or later.</p>
      <CopyLine text={`npm install -g ${serverUrl}/relay.tgz`} />
      <CopyLine text={`handback pair ${serverUrl} ${offer.code}`} />
      <p className="text-muted">
        Then <code>handback service install</code> keeps it running, or <code>handback run</code> runs it for now.
      </p>
      {isLocal && (
        <Notice tone="neutral">
          <p>
            Only the server's own computer can reach this address. For another,{" "}
            <a href={phonePath} className="link">
              put the server behind HTTPS
            </a>{" "}
            first.
          </p>
        </Notice>
      )}
      <p className="flex items-center gap-2 text-muted">
        <Spinner />
        Waiting for it. The code works once, for another {minutesLeft(offer.expiresAt.getTime(), now)}.
      </p>
    </section>
  );
}
