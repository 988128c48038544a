/** A task's running app: what its computer knows of it, and the address at which a browser opens it. */

/** An app is `silent` once it has been `starting` for long. One that listens is `loopback` if only its own computer reaches it. */
export const APP_STATES = ["starting", "silent", "loopback", "listening"] as const;
export type AppState = (typeof APP_STATES)[number];

export const SILENT_AFTER_SECONDS = 30;

export function isListening(state: AppState): boolean {
  return state === "loopback" || state === "listening";
}

/** The host as a browser would write it. Undefined for anything that is more than a host's name, such as an address with a port. */
export function asHostName(typed: string): string | undefined {
  if (!/^(?=.{1,253}$)[a-z\d-]{1,63}(\.[a-z\d-]{1,63})*$/i.test(typed) || !URL.canParse(`http://${typed}`))
    return undefined;
  return new URL(`http://${typed}`).hostname;
}
