"use client";
/** Has the page rendered again if it was not for this browser's time zone. */
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { keepCookie, TIME_ZONE_COOKIE } from "../browser/cookies.ts";

export function FollowTimeZone({ rendered }: { rendered: string }): ReactNode {
  const router = useRouter();
  useEffect(() => {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    if (timeZone === rendered) return;
    keepCookie(TIME_ZONE_COOKIE, timeZone);
    router.refresh();
  }, [rendered, router]);
  return null;
}
