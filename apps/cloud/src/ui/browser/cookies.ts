/** The cookies by which a browser tells the server its preferences. */

/** The workspace that this browser used last, for the start page to return to. */
export const LAST_WORKSPACE_COOKIE = "handback-workspace";
/** Where the reader's days begin. */
export const TIME_ZONE_COOKIE = "handback-time-zone";
const YEAR_SECONDS = 365 * 24 * 60 * 60;

export function keepCookie(name: string, value: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: Safari has the Cookie Store API only from 18.4, and only over HTTPS
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}
