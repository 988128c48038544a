/** Push notifications: on which devices, for what, and when. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listWantedKinds } from "../../../../../core/notifications/preferences.ts";
import { getQuietHours } from "../../../../../core/notifications/quiet-hours.ts";
import { listSubscriptions } from "../../../../../core/notifications/subscriptions.ts";
import { browserLabel } from "../../../../../ui/computers/browser-label.ts";
import { ActionButton } from "../../../../../ui/kit/action-button.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { TimeAgo } from "../../../../../ui/kit/time-ago.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { KindChoices } from "../../../../../ui/notifications/kind-choices.tsx";
import { QuietHoursForm } from "../../../../../ui/notifications/quiet-hours-form.tsx";
import { ThisDevice } from "../../../../../ui/notifications/this-device.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { unsubscribeAction } from "../../../../_actions/inbox.ts";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Notifications" };

export default async function NotificationsPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const [subscriptions, wantedKinds, quietHours] = await Promise.all([
    listSubscriptions(ctx),
    listWantedKinds(ctx),
    getQuietHours(ctx),
  ]);
  const own = subscriptions.find(({ signInId }) => signInId === ctx.actor.signInId);
  const others = subscriptions.filter((subscription) => subscription !== own);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} />
      <PageHeader title="Notifications" parent={{ label: "Settings", href: pathsIn(ctx.workspaceId).settings }} />
      <Column>
        <Section
          title="This device"
          hint="Hear of whatever enters your Inbox, even with Handback closed. Signing out ends it."
        >
          <ThisDevice publicKey={ctx.services.push.publicKey} subscriptionId={own?.id} />
        </Section>
        <Section
          title="Notify me of"
          hint="On all your devices. A notification names the task, and never quotes a command or a question."
        >
          <KindChoices wantedKinds={wantedKinds} />
        </Section>
        <Section title="Quiet hours" hint="When they end, one notification tells you of whatever still needs you.">
          <QuietHoursForm saved={quietHours} />
        </Section>
        {others.length > 0 && (
          <Section title="Other devices">
            <ul className="card divide-y">
              {others.map(({ id, userAgent, createdAt }) => (
                <li key={id} className="flex items-center gap-3 px-4 py-3">
                  <div className="min-w-0 flex-1">
                    <p className="font-medium">{browserLabel(userAgent)}</p>
                    <p className="text-muted text-xs">
                      Turned on <TimeAgo at={createdAt} />
                    </p>
                  </div>
                  <ActionButton label="Turn off" action={unsubscribeAction.bind(null, { subscriptionId: id })} />
                </li>
              ))}
            </ul>
          </Section>
        )}
      </Column>
    </>
  );
}
