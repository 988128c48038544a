"use client";
/** Keeps the pages under it up to date, and says so when it cannot. */
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import type { Shown } from "../../core/changes.ts";
import type { Watched } from "../../gateway/browser-messages.ts";
import { signInPath } from "../account/return-path.ts";
import { Spinner } from "../kit/spinner.tsx";
import { LiveConnection, type LiveState } from "./connection.ts";
import { useRefresh, useUrl } from "./use-refresh.ts";

type Declared = { shown: Shown; renderedAt: number };

const Connection = createContext<LiveConnection | null>(null);
const InboxSize = createContext(0);
const SetWatched = createContext<(watched: Declared | undefined) => void>(() => {});

export function useInboxSize(): number {
  return use(InboxSize);
}

/** Declares what a page shows. A page without one renders again at every change in its workspace. */
export function Watch({ renderedAt, ...shown }: Shown & { renderedAt: number }): null {
  const setWatched = use(SetWatched);
  const json = JSON.stringify(shown);
  useEffect(() => {
    setWatched({ shown: JSON.parse(json), renderedAt });
    return () => setWatched(undefined);
  }, [setWatched, json, renderedAt]);
  return null;
}

/** Tells the server what is shown. It answers with whatever changed between the page's render and now. */
function useWatch(connection: LiveConnection | null, { shown, renderedAt }: Watched, shellRenderedAt: number): void {
  const url = useUrl();
  const json = JSON.stringify(shown);
  const last = useRef<{ key: string; renderedAt: number }>(null);
  useEffect(() => {
    const key = `${url} ${json}`;
    // A later render of the same page has missed nothing. Going Back brings an earlier one.
    const isCovered = last.current?.key === key && last.current.renderedAt <= renderedAt;
    // A new socket also answers for the shell, which navigating does not render again.
    const since = last.current ? renderedAt : Math.min(renderedAt, shellRenderedAt);
    if (!isCovered) connection?.tell({ type: "watch", shown: JSON.parse(json), renderedAt: since });
    last.current = connection && { key, renderedAt };
  }, [connection, url, json, renderedAt, shellRenderedAt]);
}

/** Null while the tab is not connected. */
export function useConnection(): LiveConnection | null {
  return use(Connection);
}

interface LiveProps {
  workspaceId: string;
  renderedAt: number;
  /** As it was at the render. The socket brings later ones. */
  inboxSize: number;
  /** The tray of requests shows computers and their folders, whatever the page does. */
  hasRequests: boolean;
  children: ReactNode;
}

export function Live({ workspaceId, renderedAt, inboxSize, hasRequests, children }: LiveProps): ReactNode {
  const [state, setState] = useState<LiveState>("connecting");
  const refresh = useRefresh(state === "no_member");
  const [isDelayed, setDelayed] = useState(false);
  const [heardSize, setHeardSize] = useState<number>();
  const [watched, setWatched] = useState<Declared>();
  const [connection] = useState(
    () =>
      new LiveConnection(workspaceId, {
        onState: setState,
        onDelay: setDelayed,
        onChange: refresh,
        onInboxSize: setHeardSize,
      }),
  );
  const connected = state === "connected" ? connection : null;
  const tray: Shown = hasRequests ? { computer: true, folder: true } : {};
  useWatch(
    connected,
    watched ? { ...watched, shown: { ...watched.shown, ...tray } } : { shown: "everything", renderedAt },
    renderedAt,
  );

  useEffect(() => {
    const connect = (): void => connection.connect();
    const listening = new AbortController();
    connect();
    window.addEventListener("online", connect, { signal: listening.signal });
    document.addEventListener("visibilitychange", connect, { signal: listening.signal });
    return () => {
      listening.abort();
      connection.disconnect();
    };
  }, [connection]);

  useEffect(() => {
    if (state === "signed_out") location.assign(signInPath(location.pathname));
    // A whole page load, which also forgets the workspace's pages that this tab has kept.
    if (state === "no_member") location.replace("/");
  }, [state]);

  return (
    <Connection value={connected}>
      <InboxSize value={heardSize ?? inboxSize}>
        <SetWatched value={setWatched}>{children}</SetWatched>
      </InboxSize>
      <div role="status" className="pointer-events-none fixed inset-x-0 top-0 z-30 flex justify-center md:top-2">
        {(state === "disconnected" || (state === "connected" && isDelayed)) && (
          <p className="flex h-4.5 items-center justify-center gap-2 bg-warn px-3 font-medium text-surface text-xs *:size-3 max-md:w-full md:mt-0.5 md:h-7 md:rounded-full">
            <Spinner />
            {state === "disconnected" ? "Connection lost. Reconnecting…" : "Server problem: updates and terminals lag"}
          </p>
        )}
      </div>
    </Connection>
  );
}
