/** The account's security log, a page at a time. */

import {
  KeyRound,
  Lock,
  LogIn,
  type LucideIcon,
  Monitor,
  ShieldAlert,
  ShieldCheck,
  SquareTerminal,
} from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listSecurityEvents, type SecurityKind } from "../../../../../core/accounts/security-log.ts";
import { logPosition } from "../../../../../core/log-pages.ts";
import { Column, PageHeader } from "../../../../../ui/kit/page.tsx";
import { TimeAgo } from "../../../../../ui/kit/time-ago.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { LogLinks } from "../../../../../ui/settings/log-links.tsx";
import { revealHidden } from "../../../../../ui/tasks/reveal-hidden.ts";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Security log" };

const ICONS: Record<SecurityKind, LucideIcon> = {
  sign_in: LogIn,
  failed_sign_in: ShieldAlert,
  password: Lock,
  factor: ShieldCheck,
  computer: Monitor,
  token: KeyRound,
  command: SquareTerminal,
};

export default async function SecurityLogPage({
  params,
  searchParams,
}: WorkspaceProps & { searchParams: Promise<object> }): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const page = logPosition.safeParse(await searchParams).data ?? {};
  const { events, hasMore } = await listSecurityEvents(ctx, page);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} command computer />
      <PageHeader title="Security log" parent={{ label: "Settings", href: paths.settings }} />
      <Column>
        <ul className="card divide-y">
          {events.map(({ id, kind, text, at }) => {
            const Icon = ICONS[kind];
            return (
              <li key={id} className="flex gap-2.5 px-4 py-2.5 text-sm">
                <Icon className={kind === "failed_sign_in" ? "mt-0.5 text-bad" : "mt-0.5 text-muted"} />
                <p className="min-w-0 flex-1">{revealHidden(text)}</p>
                <TimeAgo at={at} className="text-muted text-xs/5" />
              </li>
            );
          })}
        </ul>
        <LogLinks path={paths.securityLog} before={page.before} events={events} hasMore={hasMore} />
      </Column>
    </>
  );
}
