/** The agents at work, then those that were, a page at a time. The filters are in the address. */
import { ChartColumn, ListOrdered, SearchX, SquareTerminal } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { browseSessions, sessionFilter } from "../../../../core/sessions/browse-sessions.ts";
import { buttonStyle } from "../../../../ui/kit/button-style.ts";
import { EmptyState } from "../../../../ui/kit/empty-state.tsx";
import { ButtonLink, Link } from "../../../../ui/kit/link.tsx";
import { ListGroup } from "../../../../ui/kit/list.tsx";
import { PageHeader } from "../../../../ui/kit/page.tsx";
import { withQuery } from "../../../../ui/kit/query.ts";
import { QueryFilters } from "../../../../ui/kit/query-filters.tsx";
import { Watch } from "../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../ui/paths.ts";
import { STATE_NAMES, sessionFilters } from "../../../../ui/sessions/session-filters.ts";
import { SessionRow } from "../../../../ui/sessions/session-row.tsx";
import {
  orNotFound,
  readComputers,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Sessions" };

type Props = WorkspaceProps & { searchParams: Promise<unknown> };

export default async function SessionsPage({ params, searchParams }: Props): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const filter = sessionFilter.parse(await searchParams);
  const [{ active, ended }, computers, projects] = await Promise.all([
    orNotFound(browseSessions(ctx, filter)),
    readComputers(ctx),
    readProjects(ctx),
  ]);
  const query = { state: filter.state, project: filter.project?.trim().toUpperCase(), computer: filter.computer };
  const groups = [
    { ...active, title: STATE_NAMES.active, state: "active" },
    { ...ended, title: filter.state ? STATE_NAMES[filter.state] : "Recent", state: filter.state },
  ].filter(({ sessions }) => sessions.length > 0);
  const isNarrowed = Object.values(filter).some(Boolean);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} project task session usage command computer presence />
      <PageHeader title="Sessions">
        <Link href={paths.queue} className={buttonStyle("quiet", "md:hidden")}>
          <ListOrdered />
          Queue
        </Link>
        <ButtonLink href={withQuery(paths.usage, { project: query.project })} variant="quiet">
          <ChartColumn />
          Usage
        </ButtonLink>
      </PageHeader>
      {(isNarrowed || groups.length > 0) && (
        <QueryFilters filters={sessionFilters(projects, computers)} query={query} />
      )}
      {groups.length === 0 && isNarrowed && (
        <EmptyState
          icon={SearchX}
          title="No session matches"
          action={<ButtonLink href={paths.sessions}>Show all sessions</ButtonLink>}
        >
          Try another state, project or computer.
        </EmptyState>
      )}
      {groups.length === 0 && !isNarrowed && (
        <EmptyState
          icon={SquareTerminal}
          title="No sessions yet"
          action={<ButtonLink href={paths.projects}>Choose a project</ButtonLink>}
        >
          A session is one agent or shell at work. Press Start on a task, or + beside one of a project's worktrees.
        </EmptyState>
      )}
      {groups.map(({ title, state, sessions, next }) => (
        <ListGroup key={title} title={title} amount={`${sessions.length}${next ? "+" : ""}`}>
          {sessions.map((session) => (
            <SessionRow key={session.id} session={session} />
          ))}
          {(next || filter.after) && (
            <li className="flex justify-center gap-2 border-b p-3">
              {filter.after && <ButtonLink href={withQuery(paths.sessions, query)}>Newest</ButtonLink>}
              {next && (
                <ButtonLink href={withQuery(paths.sessions, { ...query, state, after: next })}>Older</ButtonLink>
              )}
            </li>
          )}
        </ListGroup>
      ))}
    </>
  );
}
