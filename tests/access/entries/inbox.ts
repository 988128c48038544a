import { createECDH, randomBytes, randomUUID } from "node:crypto";
import { listAlertsOn } from "../../../apps/cloud/src/core/inbox/alerts.ts";
import { getInbox } from "../../../apps/cloud/src/core/inbox/get-inbox.ts";
import { subscribe } from "../../../apps/cloud/src/core/notifications/subscriptions.ts";
import { updateTask } from "../../../apps/cloud/src/core/tasks/update-task.ts";
import { at, type Entries, here, lists, open, own, readable, self } from "../rules.ts";
import { MEMBERS_WORD, type Scene } from "../scene.ts";

const keys = {
  p256dh: createECDH("prime256v1").generateKeys("base64url"),
  auth: randomBytes(16).toString("base64url"),
};
const address = { endpoint: "https://push.example.com/device", keys };

async function subscription(s: Scene) {
  await subscribe(s.member.ctx, address);
  return { subscriptionId: await s.idIn("push_subscriptions") };
}

function prompts(s: Scene, tool = "Bash") {
  return { prompts: [{ id: randomUUID(), sessionId: s.running.run.sessionId, tool, input: "{}" }] };
}

async function inboxWithPrompt(s: Scene) {
  await s.member.link.tell({ type: "activity", ...s.running.run, activity: "waiting_permission" });
  await s.member.link.call("show_prompts", prompts(s, MEMBERS_WORD));
  return at("")(s);
}

async function assignment(s) {
  const { id } = await updateTask(s.people.owner.ctx, { task: "SEC-5", assignee: s.member.userId });
  return (await listAlertsOn(s.member.ctx, id))[0];
}

export const inbox: Entries = {
  actions: {
    setDismissedAction: own(here(async (s) => ({ key: (await getInbox(s.member.ctx)).items[0].key, dismissed: true }))),
    markSeenAction: readable(here(assignment)),
    dismissFirstRunAction: self(),
    subscribeAction: self(address),
    unsubscribeAction: own(subscription),
    sendTestNotificationAction: own(subscription),
    setPreferenceAction: self({ kind: "review", wanted: false }),
    setQuietHoursAction: self({ hours: { from: "22:00", until: "07:00", timeZone: "Europe/Oslo" } }),
  },
  calls: {
    show_prompts: lists((s) => prompts(s)),
    is_watched: lists(),
  },
  pages: {
    "/w/[workspace]": readable(inboxWithPrompt),
    "/w/[workspace]/settings/notifications": readable(at("/settings/notifications")),
    "/manifest.webmanifest": open("/manifest.webmanifest"),
  },
};
