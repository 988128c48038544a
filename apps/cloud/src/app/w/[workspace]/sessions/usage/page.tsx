/** Tokens and working time, by day and by project. */
import { isUsed } from "@handback/protocol/sessions/usage";
import { ChartColumn } from "lucide-react";
import type { Metadata } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { knownZone } from "../../../../../core/usage/days.ts";
import { getUsage, USAGE_PERIODS } from "../../../../../core/usage/get-usage.ts";
import { TIME_ZONE_COOKIE } from "../../../../../ui/browser/cookies.ts";
import { Disclosure } from "../../../../../ui/kit/disclosure.tsx";
import { EmptyState } from "../../../../../ui/kit/empty-state.tsx";
import { ButtonLink, Link } from "../../../../../ui/kit/link.tsx";
import { PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { withQuery } from "../../../../../ui/kit/query.ts";
import { QueryFilters } from "../../../../../ui/kit/query-filters.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { projectFilter } from "../../../../../ui/sessions/session-filters.ts";
import { FollowTimeZone } from "../../../../../ui/usage/follow-time-zone.tsx";
import { formatDay } from "../../../../../ui/usage/measures.ts";
import { UsageCharts } from "../../../../../ui/usage/usage-charts.tsx";
import { UsageTable } from "../../../../../ui/usage/usage-table.tsx";
import { orNotFound, readProjects, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Usage" };

const USUAL_DAYS = 30;
const PERIOD_FILTER = {
  name: "days",
  label: "Period",
  options: USAGE_PERIODS.map((days) => ({
    value: days === USUAL_DAYS ? "" : String(days),
    label: `Last ${days} days`,
  })),
};

type Props = WorkspaceProps & { searchParams: Promise<{ days?: unknown; project?: unknown }> };

export default async function UsagePage({ params, searchParams }: Props): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const asked = await searchParams;
  const days = USAGE_PERIODS.find((period) => String(period) === asked.days) ?? USUAL_DAYS;
  const project = typeof asked.project === "string" ? asked.project.trim().toUpperCase() : undefined;
  const timeZone = knownZone((await cookies()).get(TIME_ZONE_COOKIE)?.value);
  const overview = await orNotFound(getUsage(ctx, { days, timeZone, project }));
  const query = { days: days === USUAL_DAYS ? undefined : String(days), project };

  const projectRows = overview.projects.map(({ key, name, usage }) => {
    const label = (
      <Link href={withQuery(paths.usage, { ...query, project: key })} className="link">
        {name}
      </Link>
    );
    return { key, label, usage };
  });
  const dayRows = overview.days.map(({ date, usage }) => ({ key: date, label: formatDay(date, "short"), usage }));
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} usage />
      <PageHeader title="Usage" parent={{ label: "Sessions", href: paths.sessions }} />
      <FollowTimeZone rendered={timeZone} />
      <QueryFilters filters={[PERIOD_FILTER, projectFilter(await readProjects(ctx))]} query={query} />
      {isUsed(overview.total) ? (
        <div className="mx-auto w-full max-w-6xl space-y-7 px-4 py-5 md:px-5 md:py-8">
          <UsageCharts overview={overview} />
          <Section title="By project">
            <UsageTable subject="Project" rows={projectRows} />
          </Section>
          <Disclosure label="Each day in figures">
            <UsageTable subject="Day" rows={dayRows.toReversed()} />
          </Disclosure>
          <p className="text-muted text-xs">
            Days are in {timeZone.replaceAll("_", " ")} time. Tokens are as each CLI records them, cached ones included.
            Time spent waiting for you is not working time.
          </p>
        </div>
      ) : (
        <EmptyState
          icon={ChartColumn}
          title={`Nothing used in the last ${days} days`}
          action={<ButtonLink href={paths.projects}>Choose a project</ButtonLink>}
        >
          Start an agent in a terminal, and its tokens and working time show up here.
        </EmptyState>
      )}
    </>
  );
}
