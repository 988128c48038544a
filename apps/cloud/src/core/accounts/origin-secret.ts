/**
 * A browser sends a host's cookies to every port of that host. Where other servers may listen there, a sign-in's token has
 * two parts: the cookie, and the origin secret. A page makes that secret and keeps it in `localStorage`, which belongs to
 * one port. The secret is never in a cookie, so what another port receives signs nobody in.
 */

/** The name of the request header, and of the entry in `localStorage`. A WebSocket sends the secret as its subprotocol. */
export const ORIGIN_SECRET = "x-handback-origin-secret";

/** A whole-page load can send no header. It posts the secret here, and is sent on with a pass at the end of its address. */
export const PASS_PATH = "/api/pass";
const PASS = /[?&]handback-pass=([\w-]*)$/;

/** The entry in `sessionStorage` with how far the tab's last page was scrolled. A browser forgets that on the way to a pass. */
export const LEFT_AT = "handback-left-at";

/** Whether the host is someone's own computer, by loopback or by its Tailscale name. Only loopback is served over http. */
export function needsOriginSecret(serverUrl: string): boolean {
  const { protocol, hostname } = new URL(serverUrl);
  return protocol === "http:" || /(^|\.)localhost$|^127\.[\d.]+$|^\[::1\]$|\.ts\.net$/.test(hostname);
}

export function withPass(path: string, pass: string): string {
  return `${path}${path.includes("?") ? "&" : "?"}handback-pass=${pass}`;
}

export function splitPass(address: string): { path: string; pass: string | undefined } {
  return { path: address.replace(PASS, ""), pass: PASS.exec(address)?.[1] };
}
