"use client";
/** Turns notifications on or off in this browser, or says what stands in the way. */
import { Bell, Send } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { sendTestNotificationAction, subscribeAction, unsubscribeAction } from "../../app/_actions/inbox.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Badge } from "../kit/badge.tsx";
import { Button } from "../kit/button.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { type PushState, readPushState, subscribeBrowser } from "./push.ts";

const OBSTACLES: Partial<Record<PushState, { title: string; text: string }>> = {
  install: {
    title: "Add Handback to your Home Screen first",
    text: "On an iPhone or iPad, only an installed app gets notifications. Tap Share, then Add to Home Screen. Open Handback from there, sign in, and come back to this page.",
  },
  unsupported: {
    title: "This browser takes no push messages",
    text: "A private window may be the cause, or iOS before 16.4. The tab's title still counts what waits.",
  },
  blocked: {
    title: "Notifications are blocked for this site",
    text: "Allow them in the site's settings, behind the icon at the left of the address. For an installed app, allow them in the device's settings. Then come back here.",
  },
};

interface ThisDeviceProps {
  publicKey: string;
  /** This sign-in's, if the server has one. */
  subscriptionId: string | undefined;
}

export function ThisDevice({ publicKey, subscriptionId }: ThisDeviceProps): ReactNode {
  const [state, setState] = useState<PushState>();
  const [wasSent, setSent] = useState(false);
  const switching = useAttempt();
  const testing = useAttempt();

  useEffect(() => {
    const read = (): void => void readPushState().then(setState, () => setState("unsupported"));
    read();
    window.addEventListener("focus", read);
    return () => window.removeEventListener("focus", read);
  }, []);

  function turnOn(): void {
    // Safari asks for permission only in the very turn of a press.
    const subscribed = subscribeBrowser(publicKey).finally(() => readPushState().then(setState));
    switching.run(async () => unwrap(subscribeAction(await subscribed)));
  }

  function sendTest(subscriptionId: string): void {
    setSent(false);
    testing.run(() => unwrap(sendTestNotificationAction({ subscriptionId })).then(() => setSent(true)));
  }

  const obstacle = state && OBSTACLES[state];
  if (obstacle) {
    return (
      <Notice tone="warn" title={obstacle.title}>
        <p>{obstacle.text}</p>
      </Notice>
    );
  }
  const isOn = subscriptionId !== undefined && state !== "off";
  return (
    <>
      <div className="card flex flex-wrap items-center gap-2 px-4 py-3">
        <p className="flex-1 max-md:basis-full">
          <Badge tone={isOn ? "good" : "neutral"}>Notifications are {isOn ? "on" : "off"}</Badge>
        </p>
        {isOn ? (
          <>
            <Button icon={<Send />} busy={testing.busy} onClick={() => sendTest(subscriptionId)}>
              Send a test
            </Button>
            <Button
              busy={switching.busy}
              onClick={() => switching.run(() => unwrap(unsubscribeAction({ subscriptionId })))}
            >
              Turn off
            </Button>
          </>
        ) : (
          <Button variant="primary" icon={<Bell />} busy={switching.busy} disabled={!state} onClick={turnOn}>
            Turn on
          </Button>
        )}
      </div>
      {isOn && wasSent && (
        <Notice tone="good">
          Sent. If nothing shows, look at this device's Do Not Disturb and notification settings.
        </Notice>
      )}
      <ErrorNotice error={switching.error ?? testing.error} />
    </>
  );
}
