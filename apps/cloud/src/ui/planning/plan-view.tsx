"use client";
/** A project's list or board: tasks are moved by drag, key or menu, and edited where they stand. */
import { type Agent, type TaskStatus, UNBEGUN_STATUSES, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import { type ReactNode, useOptimistic, useState } from "react";
import type { PlanGroup } from "../../core/tasks/get-plan.ts";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import type { Query } from "../kit/query.ts";
import { usePageKeys } from "../palette/keys.ts";
import { stepRow } from "../palette/rows.ts";
import { pathsIn } from "../paths.ts";
import { TextEditor } from "../tasks/editable-text.tsx";
import { optionsFor } from "../tasks/task-options.tsx";
import type { TaskChange } from "../tasks/use-task-changes.tsx";
import { useTaskChanges } from "../tasks/use-task-changes.tsx";
import { useTidyItems } from "../tidy/tidy.tsx";
import { DragArea, DragRow, type Drop } from "./dragging.tsx";
import { focusedKey, partOfRow, stepGroup, useRowFocus } from "./row-focus.ts";
import { RowMenu } from "./row-menu.tsx";
import { useSelection } from "./selection.tsx";
import { SelectionBar } from "./selection-bar.tsx";
import { TaskGroup } from "./task-group.tsx";
import { type MenuKind, type SessionAtWork, TaskCard, TaskRow } from "./task-item.tsx";
import { applyChange, type Direction, moveFor, moveTo } from "./task-moves.ts";

/** What is nearest to done comes first. */
const LIST_ORDER: readonly TaskStatus[] = ["in_review", "in_progress", "todo", "backlog", "done", "canceled"];

interface PlanViewProps {
  project: { workspaceId: string; agent: Agent | null };
  groups: PlanGroup[];
  isBoard: boolean;
  /** The page's address. */
  whole: Query;
  /** By task id. */
  sessions: Record<string, SessionAtWork>;
  /** Names by user id. Empty in a workspace of one. */
  people: Record<string, string>;
  /** What can be done to the selected tasks. */
  actions: ReactNode;
}

export function PlanView({
  project,
  groups: saved,
  isBoard,
  whole,
  sessions,
  people,
  actions,
}: PlanViewProps): ReactNode {
  const { workspaceId } = project;
  const paths = pathsIn(workspaceId);
  const [latest, showAtOnce] = useOptimistic(saved, applyChange);
  const { change, feedback } = useTaskChanges(workspaceId, showAtOnce);
  // While a task is dragged or its menu is open, live updates wait, so that nothing shifts under the hand.
  const [drag, setDrag] = useState<{ key: string; groups: PlanGroup[] } | null>(null);
  const [menu, setMenu] = useState<{ task: TaskLine; kind: MenuKind; anchor: HTMLElement; groups: PlanGroup[] } | null>(
    null,
  );
  const [renaming, setRenaming] = useRemembered("sessionStorage", `renaming:${workspaceId}`, { key: "" });
  const focus = useRowFocus();
  const selection = useSelection();
  const tidyItems = useTidyItems();
  const groups = (drag ?? menu)?.groups ?? latest;
  const find = (key: string | undefined): TaskLine | undefined =>
    groups.flatMap(({ tasks }) => tasks).find((task) => task.key === key);
  const rename = (task: TaskLine): void => setRenaming({ key: task.key });

  function changeAndFollow(wanted: TaskChange | null): void {
    if (!wanted) return;
    focus.follow(wanted.task);
    change(wanted);
  }

  function drop(where: Drop | null): void {
    const task = find(drag?.key);
    const move = task && where && moveTo(task, where);
    setDrag(null);
    if (move) change(move);
  }

  const onTask = (act: (task: TaskLine) => void) => (): boolean => {
    const task = find(focusedKey());
    if (task) act(task);
    return task !== undefined;
  };
  const moveKey = (direction: Direction): (() => boolean) =>
    onTask((task) => changeAndFollow(moveFor(groups, task, direction)));
  const menuKey = (kind: MenuKind): (() => boolean) =>
    onTask((task) => {
      const anchor = partOfRow(task.key, `[data-opens="${kind}"]`);
      setMenu(anchor && { task, kind, anchor, groups });
    });
  const extendKey = (step: 1 | -1): (() => boolean) =>
    onTask((task) => {
      stepRow(step);
      selection.mark([...new Set([task.key, focusedKey() ?? task.key])], true);
    });
  usePageKeys({
    x: onTask(({ key }) => selection.toggle(key)),
    "Shift+x": onTask(({ key }) => selection.toggle(key, true)),
    "Shift+j": extendKey(1),
    "Shift+k": extendKey(-1),
    s: menuKey("status"),
    p: menuKey("priority"),
    a: menuKey("agent"),
    m: menuKey("all"),
    e: onTask(rename),
    h: () => stepGroup(-1),
    l: () => stepGroup(1),
    "Shift+ArrowUp": moveKey("up"),
    "Shift+ArrowDown": moveKey("down"),
    "Shift+ArrowLeft": moveKey("back"),
    "Shift+ArrowRight": moveKey("on"),
  });

  const Item = isBoard ? TaskCard : TaskRow;
  const row = (task: TaskLine): ReactNode => (
    <DragRow
      key={task.id}
      task={task}
      isFixed={task.key === renaming.key}
      className={clsx(
        isBoard ? "card scroll-m-2 shadow-xs hover:border-edge" : "scroll-my-24 border-b hover:bg-subtle",
        selection.keys.includes(task.key) && (isBoard ? "border-accent!" : "bg-accent/8!"),
      )}
    >
      {task.key === renaming.key ? (
        <div className={isBoard ? "p-2" : "px-4 py-2 md:px-5"}>
          <TextEditor
            workspaceId={workspaceId}
            task={task.key}
            field="title"
            saved={task.title}
            onClose={() => setRenaming({ key: "" })}
          />
        </div>
      ) : (
        <Item
          task={task}
          href={paths.task(task.key)}
          doer={whoDoes(task, project)}
          assignee={people[task.assigneeId ?? ""]}
          session={sessions[task.id]}
          openMenu={(kind, anchor) => setMenu({ task, kind, anchor, groups })}
        />
      )}
    </DragRow>
  );
  const ordered = isBoard ? groups : LIST_ORDER.flatMap((status) => groups.filter((group) => group.status === status));
  const ready = ordered
    .filter(({ status }) => UNBEGUN_STATUSES.some((unbegun) => unbegun === status))
    .flatMap(({ tasks }) => tasks)
    .filter(
      (task) =>
        task.blockedBy.length === 0 &&
        whoDoes(task, project) !== "human" &&
        !sessions[task.id] &&
        task.queued?.state !== "waiting",
    );

  return (
    <>
      <DragArea
        dragged={find(drag?.key)}
        onPickUp={(key) => setDrag({ key, groups })}
        onDrop={drop}
        onLongPress={selection.toggle}
      >
        <div {...focus.handlers} className={clsx(isBoard && "relative flex min-h-0 flex-1 gap-2 overflow-x-auto p-3")}>
          {ordered.map((group) => (
            <TaskGroup key={group.status} group={group} isColumn={isBoard} whole={whole}>
              {group.tasks.map(row)}
            </TaskGroup>
          ))}
        </div>
      </DragArea>
      <SelectionBar ready={ready.map(({ key }) => key)}>{actions}</SelectionBar>
      {menu && (
        <RowMenu
          key={menu.kind}
          kind={menu.kind}
          anchor={menu.anchor}
          options={optionsFor(menu.task, project, change)}
          moveFor={(direction) => moveFor(groups, menu.task, direction)}
          removals={tidyItems([menu.task.key], ["move", "delete"])}
          onMove={changeAndFollow}
          onRename={() => rename(menu.task)}
          onOpen={(kind) => setMenu({ ...menu, kind })}
          onClose={() => {
            setMenu(null);
            focus.hold(menu.task.key);
          }}
        />
      )}
      {feedback}
    </>
  );
}
