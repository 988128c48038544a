"use client";
/** Holds the waiting launches over the page. It folds away until another comes. */
import { count } from "@handback/protocol/wording";
import { ChevronDown, Hand } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RequestView } from "../../core/commands/requests.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { RequestCard } from "./request-card.tsx";

export interface RequestsProps {
  /** Oldest first. */
  requests: RequestView[];
  computers: ComputerView[];
}

export function RequestTray({ requests, computers }: RequestsProps): ReactNode {
  const [folded, setFolded] = useState<string[]>([]);
  const isOpen = requests.some(({ id }) => !folded.includes(id));
  return (
    <section
      aria-label="Requests"
      className={`card fixed right-2 z-30 flex max-h-[70dvh] flex-col overflow-hidden rounded-xl border-edge shadow-2xl md:right-4 md:bottom-4 md:max-h-[80vh] ${
        isOpen
          ? "bottom-[calc(4rem+env(safe-area-inset-bottom))] max-md:left-2 md:w-md"
          : "bottom-[calc(8rem+env(safe-area-inset-bottom))]"
      }`}
    >
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setFolded(isOpen ? requests.map(({ id }) => id) : [])}
        className="-outline-offset-2 flex h-10 shrink-0 items-center gap-2 bg-warn/10 px-4 font-medium"
      >
        <Hand className="text-warn" />
        <span role="status">{count(requests.length, "request")} waiting</span>
        <ChevronDown className={`ml-auto text-muted ${isOpen ? "" : "rotate-180"}`} />
      </button>
      <div hidden={!isOpen} className="overflow-y-auto">
        {requests.map((request) => (
          <RequestCard
            key={request.id}
            request={request}
            computer={computers.find(({ id }) => id === request.computerId)}
          />
        ))}
      </div>
    </section>
  );
}
