/** The cookie that holds a sign-in's token. */
import { needsOriginSecret } from "./origin-secret.ts";

/** A sign-in ends after this long without use. */
export const SIGN_IN_IDLE_SECONDS = 30 * 24 * 60 * 60;

/**
 * Browsers share cookies between ports, so the name has the port in it and two servers on one host do not clash.
 * The purpose comes last, because next-auth joins the values of all cookies whose names start with its own.
 */
export function signInCookie(serverUrl: string, purpose = "sign-in"): { name: string; secure: boolean } {
  const { protocol, port } = new URL(serverUrl);
  const secure = protocol === "https:";
  return { name: `${secure ? "__Host-" : ""}handback${port && `-${port}`}-${purpose}`, secure };
}

/** A token is a random part, a dot, and the origin secret if the client gave one. The cookie ends at the dot. */
export function cookiePart(token: string): string {
  return token.replace(/\..*/, ".");
}

/** The token that a request presents, if any. */
export function joinToken(serverUrl: string, cookie = "", originSecret = ""): string | undefined {
  // A cookie from release 0.1.0 has no dot and is a whole token, which any other port may have received.
  const isUsable = needsOriginSecret(serverUrl) ? cookie.includes(".") : cookie !== "";
  return isUsable ? cookie + originSecret : undefined;
}
