/** Reloads the page's data. Requests that come while one is under way become one more. A hidden tab waits until it is seen. */
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { useCallback, useEffect, useRef, useState, useSyncExternalStore, useTransition } from "react";

/** Gathers the changes that one event causes. */
const GATHER_MILLISECONDS = 30;
/** After a refresh the server gets as long to rest as it took, up to this, so that open pages cannot keep a busy one busy. */
const LONGEST_REST_MILLISECONDS = 500;

export function useUrl(): string {
  return `${usePathname()}?${useSearchParams()}`;
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** `isLeaving`: a refresh now would find no page, and take the place of the navigation away from it. */
export function useRefresh(isLeaving = false): () => void {
  const router = useRouter();
  const url = useUrl();
  const isHidden = useSyncExternalStore(
    onVisibilityChange,
    () => document.visibilityState === "hidden",
    () => false,
  );
  const [isRefreshing, startTransition] = useTransition();
  const [isStale, setStale] = useState(false);
  const refreshedUrl = useRef<string>(null);
  const restUntil = useRef(0);

  useEffect(() => {
    if (!isRefreshing) return undefined;
    const began = performance.now();
    return () => {
      const now = performance.now();
      restUntil.current = now + Math.min(now - began, LONGEST_REST_MILLISECONDS);
    };
  }, [isRefreshing]);

  useEffect(() => {
    if (isRefreshing || isLeaving) return undefined;
    // Next drops a refresh that a navigation overtakes.
    if (refreshedUrl.current !== null && refreshedUrl.current !== url) setStale(true);
    refreshedUrl.current = null;
    if (!isStale || isHidden) return undefined;
    const timer = setTimeout(
      () => {
        refreshedUrl.current = url;
        setStale(false);
        startTransition(() => router.refresh());
      },
      Math.max(GATHER_MILLISECONDS, restUntil.current - performance.now()),
    );
    return () => clearTimeout(timer);
  }, [isRefreshing, isLeaving, isStale, isHidden, url, router]);

  return useCallback(() => setStale(true), []);
}
