"use client";
/** Says why an answer did nothing, once its request has left the page. */
import type { ReactNode } from "react";
import { Dialog } from "../kit/dialog.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { turnedDown } from "./turned-down.ts";

export function TurnedDownDialog({ title, reason }: { title: string; reason: string }): ReactNode {
  return (
    <Dialog open onClose={() => turnedDown.set(null)} title={title} closeLabel="Close" action={null}>
      <ErrorNotice error={reason} />
    </Dialog>
  );
}
