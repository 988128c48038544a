/** Keeps this browser's origin secret, and adds it to what the page asks of its own server. */
import { needsOriginSecret, ORIGIN_SECRET, PASS_PATH, splitPass } from "../../core/accounts/origin-secret.ts";

/** Undefined where the server needs none. It is read each time, so that all tabs agree after storage was cleared. */
export function originSecret(): string | undefined {
  if (!needsOriginSecret(location.origin)) return undefined;
  const kept = localStorage.getItem(ORIGIN_SECRET);
  if (kept) return kept;
  const made = crypto.randomUUID();
  localStorage.setItem(ORIGIN_SECRET, made);
  return made;
}

/** Next's router, its actions and next-auth all call the global `fetch`, and have no other way to add a header. */
export function addOriginSecretToFetch(): void {
  if (!needsOriginSecret(location.origin)) return;
  const plainFetch = window.fetch;
  window.fetch = async (input, init): Promise<Response> => {
    const given = input instanceof Request ? input : undefined;
    const isOwn = new URL(given?.url ?? String(input), location.href).origin === location.origin;
    const secret = isOwn && originSecret();
    if (!secret) return plainFetch(input, init);
    const headers = new Headers(init?.headers ?? given?.headers);
    headers.set(ORIGIN_SECRET, secret);
    // In this mode no redirect can take the header to another origin.
    return plainFetch(input, { ...init, headers, mode: "same-origin" });
  };
}

/** Says whether there was one. */
export function removePassFromAddress(): boolean {
  const { path, pass } = splitPass(location.pathname + location.search);
  if (pass !== undefined) history.replaceState(history.state, "", location.origin + path + location.hash);
  return pass !== undefined;
}

/** Loads the address with a pass. If the answer is a download, the page stays. */
export function openWithPass(path: string, secret: string): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action: PASS_PATH });
  for (const [name, value] of Object.entries({ path, secret })) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
  form.remove();
}
