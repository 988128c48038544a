"use client";
/** Shows how many things wait in the tab's title and on the installed app's icon. */
import { useEffect } from "react";
import { useInboxSize } from "../live/live.tsx";
import { isInstalled, startWorker } from "./push.ts";

const COUNT = /^\(\d+\) /;

function showInTitle(amount: number): void {
  const bare = document.title.replace(COUNT, "");
  const title = amount > 0 && bare ? `(${amount}) ${bare}` : bare;
  if (document.title !== title) document.title = title;
}

export function InboxCount(): null {
  const amount = useInboxSize();
  useEffect(() => {
    // Each page brings a title of its own, which Next may put in the head or in the body.
    const observer = new MutationObserver(() => showInTitle(amount));
    observer.observe(document, { childList: true, subtree: true, characterData: true });
    showInTitle(amount);
    navigator.setAppBadge?.(amount).catch(() => undefined);
    return () => {
      observer.disconnect();
      showInTitle(0);
    };
  }, [amount]);

  // An installed app has no browser around it to say that it is offline.
  useEffect(() => {
    if (isInstalled()) startWorker().catch(() => undefined);
  }, []);
  return null;
}
