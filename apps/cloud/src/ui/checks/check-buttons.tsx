"use client";
/** What the owner of a session's computer can do about its checks. */
import { RotateCw, ScrollText, Undo2 } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { OrderButton } from "../computers/order-button.tsx";
import { Button } from "../kit/button.tsx";
import { ReplyDialog } from "../reports/reply-button.tsx";
import type { ReplyOffer } from "../reports/reply-offer.ts";
import type { FailureReply } from "./failure-reply.ts";
import type { OutputSource } from "./output-dialog.tsx";

const OutputDialog = dynamic(async () => (await import("./output-dialog.tsx")).OutputDialog, { ssr: false });

export function OutputButton(source: OutputSource): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        variant="quiet"
        icon={<ScrollText />}
        aria-label={`Output of ${source.name}`}
        onClick={() => setOpen(true)}
      >
        Output
      </Button>
      {isOpen && <OutputDialog {...source} onClose={() => setOpen(false)} />}
    </>
  );
}

export function SendFailureButton({ offer, failure }: { offer: ReplyOffer; failure: FailureReply }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={<Undo2 />} onClick={() => setOpen(true)}>
        Send the failure back
      </Button>
      {isOpen && <ReplyDialog offer={offer} kind="changes" {...failure} onClose={() => setOpen(false)} />}
    </>
  );
}

interface RunChecksProps {
  computer: ComputerView;
  sessionId: string;
  label: string;
}

export function RunChecksButton({ computer, sessionId, label }: RunChecksProps): ReactNode {
  const action = { type: "run_checks", sessionId } as const;
  return <OrderButton {...{ computer, action, label }} purpose="run its checks" icon={<RotateCw />} />;
}
