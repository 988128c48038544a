"use server";
/** A person's own Inbox, and how they hear of it. */
import { markSeen, seenAlert } from "../../core/inbox/alerts.ts";
import { dismissal, setDismissed } from "../../core/inbox/dismiss.ts";
import { sendTestNotification } from "../../core/notifications/deliver.ts";
import { preference, setPreference } from "../../core/notifications/preferences.ts";
import { quietHoursChoice, setQuietHours } from "../../core/notifications/quiet-hours.ts";
import { pushAddress, subscribe, subscriptionChoice, unsubscribe } from "../../core/notifications/subscriptions.ts";
import { accountAction, workspaceAction } from "../_server/make-action.ts";

export const setDismissedAction = workspaceAction(dismissal, setDismissed);
export const markSeenAction = workspaceAction(seenAlert, markSeen);
export const subscribeAction = accountAction(pushAddress, subscribe);
export const unsubscribeAction = accountAction(subscriptionChoice, unsubscribe);
export const sendTestNotificationAction = accountAction(subscriptionChoice, sendTestNotification);
export const setPreferenceAction = accountAction(preference, setPreference);
export const setQuietHoursAction = accountAction(quietHoursChoice, setQuietHours);
