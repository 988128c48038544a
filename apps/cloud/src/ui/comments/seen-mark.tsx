"use client";
/** Takes a mention or an assignment out of the Inbox once this spot is on the screen, in a tab that is being looked at. */
import { type ReactNode, useEffect, useRef } from "react";
import { markSeenAction } from "../../app/_actions/inbox.ts";

export function SeenMark({ workspaceId, id }: { workspaceId: string; id: string }): ReactNode {
  const spot = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    let isInView = false;
    const observer = new IntersectionObserver((entries) => {
      isInView = entries.at(-1)?.isIntersecting ?? false;
      look();
    });

    function stop(): void {
      observer.disconnect();
      document.removeEventListener("visibilitychange", look);
    }

    function look(): void {
      if (!isInView || document.hidden) return;
      stop();
      // If this fails, the item stays in the Inbox until the next look.
      markSeenAction(workspaceId, { id }).catch(() => {});
    }

    if (spot.current) observer.observe(spot.current);
    document.addEventListener("visibilitychange", look);
    return stop;
  }, [workspaceId, id]);
  return <span ref={spot} className="absolute" />;
}
