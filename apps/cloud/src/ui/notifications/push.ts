/** This browser's side of push messages. */
import { Refusal } from "@handback/protocol/refusal";
import type { z } from "zod";
import type { pushAddress } from "../../core/notifications/subscriptions.ts";

/** `install`: on iOS only an app on the Home Screen gets them. */
export type PushState = "install" | "unsupported" | "blocked" | "off" | "on";

export function isInstalled(): boolean {
  return matchMedia("(display-mode: standalone)").matches;
}

export async function startWorker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register("/service-worker.js");
  return navigator.serviceWorker.ready;
}

export async function readPushState(): Promise<PushState> {
  if (!("PushManager" in window && "serviceWorker" in navigator)) {
    // An iPad says that it is a Mac.
    const isApple = /iPhone|iPad|Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
    return isApple && !isInstalled() ? "install" : "unsupported";
  }
  if (Notification.permission === "denied") return "blocked";
  return (await (await startWorker()).pushManager.getSubscription()) ? "on" : "off";
}

/** Always a new subscription, so that an account that used this browser before reaches it no more. */
export async function subscribeBrowser(publicKey: string): Promise<z.input<typeof pushAddress>> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Refusal("refused", "The browser did not get your permission. Try again, and choose Allow.");
  }
  const { pushManager } = await startWorker();
  try {
    await (await pushManager.getSubscription())?.unsubscribe();
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
    const { endpoint = "", keys: { p256dh = "", auth = "" } = {} } = subscription.toJSON();
    return { endpoint, keys: { p256dh, auth } };
  } catch {
    throw new Refusal(
      "unavailable",
      "The browser could not reach its push service. A private window has none, and some browsers turn it off in their privacy settings.",
    );
  }
}
