/** The tasks of one status: a section of the list, or a column of the board. */
import { LIMITS } from "@handback/protocol/limits";
import { TASKS_SHOWN } from "@handback/protocol/tasks/amounts";
import { clsx } from "clsx";
import { useLinkStatus } from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { PlanGroup } from "../../core/tasks/get-plan.ts";
import { Link } from "../kit/link.tsx";
import { type Query, withQuery } from "../kit/query.ts";
import { Spinner } from "../kit/spinner.tsx";
import { STATUS_ICONS, STATUS_NAMES } from "../tasks/task-marks.tsx";
import { DropGroup } from "./dragging.tsx";
import { GroupTick } from "./selection.tsx";

interface TaskGroupProps {
  group: PlanGroup;
  isColumn: boolean;
  /** The page's address. */
  whole: Query;
  children: ReactNode;
}

function Progress(): ReactNode {
  return useLinkStatus().pending && <Spinner />;
}

function PageLink({ query, isSamePage, label }: { query: Query; isSamePage?: boolean; label: string }): ReactNode {
  return (
    <Link
      href={withQuery(usePathname(), query)}
      replace={isSamePage}
      scroll={!isSamePage}
      className="-outline-offset-2 flex h-11 shrink-0 items-center justify-center gap-2 text-muted hover:bg-hover/60 hover:text-ink md:h-9"
    >
      {label}
      <Progress />
    </Link>
  );
}

/** A group grows to a full page, and then goes on by pages, so the rows that a live update reads again stay few. */
function More({ group: { status, end }, whole }: Pick<TaskGroupProps, "group" | "whole">): ReactNode {
  const size = Number(whole[status] ?? TASKS_SHOWN[status]);
  if (size < LIMITS.page) {
    const larger = Math.min(size + TASKS_SHOWN.todo, LIMITS.page);
    return <PageLink label="Show more" isSamePage query={{ ...whole, [status]: String(larger) }} />;
  }
  return <PageLink label="Next page" query={{ ...whole, view: undefined, status, after: String(end) }} />;
}

export function TaskGroup({ group, isColumn, whole, children }: TaskGroupProps): ReactNode {
  const { status, amount, isAtLeast, hasMore } = group;
  return (
    <DropGroup
      status={status}
      aria-label={STATUS_NAMES[status]}
      className={clsx(
        isColumn && "flex shrink-0 flex-col rounded-lg bg-subtle md:w-auto md:min-w-48 md:max-w-96 md:flex-1",
        isColumn && (group.tasks.length > 0 ? "w-[78vw]" : "w-36"),
      )}
    >
      <div
        className={clsx(
          "group relative flex h-9 shrink-0 items-center gap-2.5 font-medium text-sm",
          isColumn ? "px-3" : "border-b bg-subtle px-4 md:px-8",
        )}
      >
        {group.tasks.length > 0 && (
          <GroupTick
            name={STATUS_NAMES[status]}
            tasks={group.tasks.map(({ key }) => key)}
            className={
              isColumn
                ? "absolute inset-y-0 right-1.5 w-8"
                : "max-md:-ml-2.5 max-md:size-9 md:absolute md:inset-y-0 md:left-0 md:w-7 md:pl-1"
            }
          />
        )}
        {STATUS_ICONS[status]}
        <h2 className="flex gap-2.5">
          {STATUS_NAMES[status]}
          <span className="font-normal text-muted tabular-nums">{isAtLeast ? `${amount}+` : amount}</span>
        </h2>
      </div>
      <div className={clsx(isColumn ? "relative min-h-0 flex-1 overflow-y-auto" : "*:[a]:border-b")}>
        {whole.after && <PageLink label="First page" query={{ ...whole, after: undefined }} />}
        <ul className={clsx(isColumn && "space-y-1.5 p-1.5 pt-0.5")}>{children}</ul>
        {hasMore && <More group={group} whole={whole} />}
      </div>
    </DropGroup>
  );
}
