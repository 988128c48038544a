/** Reloads the page's data. Requests that come while one is under way become one more. */
import { usePathname, useRouter } from "next/navigation";
import { useCallback, useEffect, useRef, useState, useTransition } from "react";

/** Gathers the changes that one event causes. */
const GATHER_MILLISECONDS = 30;
/** After a refresh the server gets as long to rest as it took, up to this, so that open pages cannot keep a busy one busy. */
const LONGEST_REST_MILLISECONDS = 500;

/** `isLeaving`: a refresh now would find no page, and take the place of the navigation away from it. */
export function useRefresh(isLeaving = false): () => void {
  const router = useRouter();
  const path = usePathname();
  const [isRefreshing, startTransition] = useTransition();
  const [isStale, setStale] = useState(false);
  const refreshedPath = useRef<string>(null);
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
    if (refreshedPath.current !== null && refreshedPath.current !== path) setStale(true);
    refreshedPath.current = null;
    if (!isStale) return undefined;
    const timer = setTimeout(
      () => {
        refreshedPath.current = path;
        setStale(false);
        startTransition(() => router.refresh());
      },
      Math.max(GATHER_MILLISECONDS, restUntil.current - performance.now()),
    );
    return () => clearTimeout(timer);
  }, [isRefreshing, isLeaving, isStale, path, router]);

  return useCallback(() => setStale(true), []);
}
