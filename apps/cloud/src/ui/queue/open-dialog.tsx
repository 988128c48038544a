"use client";
/** Opens and closes the Queue dialog by the page's address. The dialog itself loads only when it is asked for. */
import { ListOrdered } from "lucide-react";
import dynamic from "next/dynamic";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useTransition } from "react";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Notice } from "../kit/notice.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { pathsIn } from "../paths.ts";
import { shownKeys } from "../planning/row-focus.ts";
import { useOptionalSelection, useSelection } from "../planning/selection.tsx";
import { addressWith, NO_DIALOG, type QueueQuery } from "./queue-address.ts";
import type { Offer } from "./queue-dialog.tsx";

const QueueDialog = dynamic(async () => (await import("./queue-dialog.tsx")).QueueDialog, { ssr: false });

/** `offer` is a refusal's words if nothing could be prepared. */
export function OpenQueueDialog({ offer }: { offer: Offer | string }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const query = useSearchParams();
  const selection = useOptionalSelection();
  const close = (): void => history.replaceState(null, "", addressWith(NO_DIALOG));

  /** The answer may come after the user has left for another page. */
  function showQueue(workspaceId: string): void {
    selection?.end();
    if (location.pathname !== path) return;
    const { queue } = pathsIn(workspaceId);
    close();
    if (path !== queue) router.push(queue);
  }

  if (!query.has("add") && !query.has("ready")) return null;
  if (typeof offer === "string") {
    return (
      <Dialog open onClose={close} title="Nothing can be queued" closeLabel="Close" action={null}>
        <Notice tone="warn">{offer}</Notice>
      </Dialog>
    );
  }
  return <QueueDialog offer={offer} onClose={close} onQueued={() => showQueue(offer.prepared.workspaceId)} />;
}

function useOpening(): { busy: boolean; open(query: QueueQuery): void } {
  const router = useRouter();
  const [busy, startTransition] = useTransition();
  return {
    busy,
    open: (query) => startTransition(() => router.replace(addressWith({ ...NO_DIALOG, ...query }), { scroll: false })),
  };
}

export function QueueButton({ query, children }: { query: QueueQuery; children: ReactNode }): ReactNode {
  const { busy, open } = useOpening();
  return (
    <Button busy={busy} onClick={() => open(query)}>
      {children}
    </Button>
  );
}

/** The selection bar's action. The tasks keep the page's order, and those that a filter hides come last. */
export function QueueSelected(): ReactNode {
  const { keys } = useSelection();
  const { busy, open } = useOpening();

  function queue(): void {
    open({ add: [...new Set([...shownKeys().filter((key) => keys.includes(key)), ...keys])].join(",") });
  }

  usePageKeys({ q: () => keys.length > 0 && queue() });
  return (
    <Button variant="primary" icon={<ListOrdered />} busy={busy} disabled={keys.length === 0} onClick={queue}>
      Queue
    </Button>
  );
}
