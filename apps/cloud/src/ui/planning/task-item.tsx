/** What a task's row in the list, or its card on the board, holds. */

import { DOER_NAMES, type Doer, OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import { Bot, Ellipsis, Hourglass, User } from "lucide-react";
import type { ReactNode } from "react";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import { Badge } from "../kit/badge.tsx";
import { Link } from "../kit/link.tsx";
import { QueuedMark } from "../queue/queue-words.tsx";
import { OutcomeBadge } from "../reports/outcome-badge.tsx";
import { ConflictsBadge } from "../review/conflicts.tsx";
import { OutdatedPrerequisitesBadge } from "../review/outdated-prerequisites-badge.tsx";
import { WorkBadge } from "../review/work-badge.tsx";
import { type Badged, LiveBadge } from "../sessions/session-badge.tsx";
import { LabelChip } from "../tasks/label-chip.tsx";
import { PRIORITY_ICONS, PRIORITY_NAMES, STATUS_ICONS, STATUS_NAMES } from "../tasks/task-marks.tsx";
import { PROPERTY_NAMES, type Property } from "../tasks/task-options.tsx";
import { TaskTick, useSelectingClick } from "./selection.tsx";

export type MenuKind = Property | "all";
export type SessionAtWork = Badged;

export interface TaskItemProps {
  task: TaskLine;
  href: string;
  doer: Doer;
  assignee: string | undefined;
  session: SessionAtWork | undefined;
  openMenu(kind: MenuKind, anchor: HTMLElement): void;
}

const BLOCKERS_NAMED = 2;
const LABELS_SHOWN = 3;
const BUTTON =
  "relative flex shrink-0 items-center justify-center gap-1 rounded-md text-muted hover:bg-hover hover:text-ink";
const SQUARE = "size-9 md:size-6";

/** Tab passes these by: their keys and the row's menu reach them. */
function Picker(props: TaskItemProps & { property: Property; className: string }): ReactNode {
  const { task, doer, property, openMenu } = props;
  const name = { status: STATUS_NAMES[task.status], priority: PRIORITY_NAMES[task.priority], agent: DOER_NAMES[doer] };
  const agent = doer === "human" ? <User /> : <Bot />;
  const icon = { status: STATUS_ICONS[task.status], priority: PRIORITY_ICONS[task.priority], agent };
  const label = `${PROPERTY_NAMES[property]}: ${name[property]}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      data-opens={property}
      aria-label={label}
      aria-haspopup="menu"
      title={label}
      onClick={(event) => openMenu(property, event.currentTarget)}
      className={clsx(BUTTON, props.className)}
    >
      {icon[property]}
      {property === "agent" && task.doneBy && <span className="text-xs">{name.agent}</span>}
    </button>
  );
}

function MenuButton({ task, openMenu }: TaskItemProps): ReactNode {
  return (
    <button
      type="button"
      data-opens="all"
      aria-label={`Move or change ${task.key}`}
      aria-haspopup="menu"
      onClick={(event) => openMenu("all", event.currentTarget)}
      className={clsx(BUTTON, SQUARE)}
    >
      <Ellipsis />
    </button>
  );
}

/** It covers the whole row, under the buttons. */
function TitleLink({ task, href, children }: TaskItemProps & { children: ReactNode }): ReactNode {
  return (
    <Link
      href={href}
      draggable={false}
      data-row
      onClick={useSelectingClick(task.key)}
      className="after:-outline-offset-2 block min-w-0 flex-1 outline-none after:absolute after:inset-0 after:outline-accent focus-visible:after:outline-2"
    >
      {children}
    </Link>
  );
}

function Marks({ task, session, assignee }: TaskItemProps): ReactNode {
  const { blockedBy, status, outcome, queued, labels } = task;
  const isOpen = OPEN_STATUSES.some((open) => open === status);
  const unnamed = blockedBy.length - BLOCKERS_NAMED;
  return (
    <>
      {queued && isOpen && <QueuedMark mark={queued} />}
      {blockedBy.length > 0 && isOpen && queued?.reason?.type !== "prerequisites" && (
        <span className="flex items-center gap-1">
          <Hourglass className="size-3 text-warn" />
          Waits for {blockedBy.slice(0, BLOCKERS_NAMED).join(", ")}
          {unnamed > 0 && ` and ${unnamed} more`}
        </span>
      )}
      {session && <LiveBadge session={session} />}
      {status === "in_review" && task.heldByChecks && <Badge tone="warn">Checks not passed</Badge>}
      {status === "in_review" && outcome && <OutcomeBadge outcome={outcome} />}
      <WorkBadge state={task.workState} />
      <ConflictsBadge tasks={task.conflictingTasks} />
      <OutdatedPrerequisitesBadge outdated={task.outdated} />
      {labels.length > 0 && (
        <span className="flex min-w-0 flex-wrap items-center gap-1">
          {labels.slice(0, LABELS_SHOWN).map((label) => (
            <LabelChip key={label} label={label} />
          ))}
          {labels.length > LABELS_SHOWN && `+${labels.length - LABELS_SHOWN}`}
        </span>
      )}
      {assignee && (
        <span className="flex min-w-0 max-w-32 items-center gap-1">
          <User role="img" aria-label="Assigned to" className="size-3" />
          <span className="truncate">{assignee}</span>
        </span>
      )}
    </>
  );
}

export function TaskRow(props: TaskItemProps): ReactNode {
  const { task } = props;
  return (
    <div className="group flex items-center py-1.5 pr-2 pl-1.5 md:gap-1.5 md:py-1.75 md:pr-4 md:pl-7">
      <TaskTick task={task.key} className="max-md:size-9 md:absolute md:inset-y-0 md:left-0 md:w-7 md:pl-1" />
      {/* It comes before the title's link, which would otherwise cover it. */}
      <Picker {...props} property="status" className={clsx(SQUARE, "z-1")} />
      <div className="flex min-w-0 flex-1 flex-col gap-x-4 gap-y-1 md:flex-row md:items-center">
        <TitleLink {...props}>
          <span className="line-clamp-2 md:line-clamp-1">
            <span className="inline-block pr-1.5 text-muted tabular-nums md:min-w-16">{task.key}</span>{" "}
            <span className="font-medium">{task.title}</span>
          </span>
        </TitleLink>
        <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 text-muted text-xs empty:hidden">
          <Marks {...props} />
        </div>
      </div>
      <Picker {...props} property="agent" className="h-6 px-1 max-md:hidden" />
      <Picker {...props} property="priority" className={SQUARE} />
      <MenuButton {...props} />
    </div>
  );
}

export function TaskCard(props: TaskItemProps): ReactNode {
  const { task } = props;
  return (
    <div className="group space-y-1.5 px-2.5 pt-2 pb-1">
      <TaskTick task={task.key} className="absolute top-0 right-0 size-8" />
      <TitleLink {...props}>
        <span className="block text-muted text-xs tabular-nums">{task.key}</span>{" "}
        <span className="mt-0.5 line-clamp-3 font-medium">{task.title}</span>
      </TitleLink>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 overflow-hidden text-muted text-xs empty:hidden">
        <Marks {...props} />
      </div>
      <div className="-mx-1 flex items-center gap-0.5 *:last:ml-auto">
        <Picker {...props} property="status" className={SQUARE} />
        <Picker {...props} property="priority" className={SQUARE} />
        <Picker {...props} property="agent" className="h-9 px-2.5 md:h-6 md:px-1" />
        <MenuButton {...props} />
      </div>
    </div>
  );
}
