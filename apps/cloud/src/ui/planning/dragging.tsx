"use client";
/**
 * Drags tasks by mouse, or by a finger that rests first, and draws a line where the task would land. A finger that
 * rests and lifts again without moving has made a long press.
 */
import {
  type Announcements,
  type Collision,
  type CollisionDetection,
  DndContext,
  DragOverlay,
  MouseSensor,
  pointerWithin,
  TouchSensor,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { isLatestFirst } from "@handback/protocol/tasks/amounts";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import { type ComponentProps, createContext, type ReactNode, use, useId, useState } from "react";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import { STATUS_ICONS } from "../tasks/task-marks.tsx";
import type { TaskChange } from "../tasks/use-task-changes.tsx";

export type Drop = { status: TaskStatus; beside: TaskChange["beside"] };

/** A click that slips by less is still a click. */
const MOUSE = { activationConstraint: { distance: 5 } };
/** A finger that moves sooner scrolls the page. */
const TOUCH = { activationConstraint: { delay: 250, tolerance: 8 } };
/** Only near an edge, so that a task can be dropped on any row that shows. */
const SCROLLING = { threshold: { x: 0.08, y: 0.1 } };
/** The move itself is announced like one made by key. */
const ANNOUNCEMENTS: Announcements = {
  onDragStart: () => "Picked up a task.",
  onDragOver: () => undefined,
  onDragEnd: () => undefined,
  onDragCancel: () => "The task was put back.",
};

const Landing = createContext<Drop | null>(null);

/** The group under the pointer, and the nearest row if its order is the roadmap's. */
const findDrop: CollisionDetection = (scene) => {
  const { droppableContainers: all, droppableRects: rects, pointerCoordinates: pointer } = scene;
  const [group] = pointerWithin({ ...scene, droppableContainers: all.filter(({ data }) => !data.current) });
  if (!group || !pointer) return [];
  const [nearest] = all
    .filter(({ data }) => data.current?.status === group.id && !isLatestFirst(data.current.status))
    .flatMap(({ id }) => {
      const rect = rects.get(id);
      return rect ? { task: String(id), below: pointer.y - rect.top - rect.height / 2 } : [];
    })
    .sort((one, other) => Math.abs(one.below) - Math.abs(other.below));
  const beside = nearest && { task: nearest.task, side: nearest.below > 0 ? "after" : "before" };
  return [{ id: group.id, data: { drop: { status: group.id, beside } } }];
};

function dropOf(collisions: Collision[] | null): Drop | null {
  return collisions?.[0]?.data?.drop ?? null;
}

interface DragAreaProps {
  dragged: TaskLine | undefined;
  onPickUp(key: string): void;
  /** Null if it was let go elsewhere. */
  onDrop(drop: Drop | null): void;
  onLongPress(key: string): void;
  children: ReactNode;
}

export function DragArea({ dragged, onPickUp, onDrop, onLongPress, children }: DragAreaProps): ReactNode {
  const sensors = useSensors(useSensor(MouseSensor, MOUSE), useSensor(TouchSensor, TOUCH));
  const [landing, setLanding] = useState<Drop | null>(null);

  function finish(drop: Drop | null): void {
    setLanding(null);
    onDrop(drop);
  }

  return (
    <DndContext
      id={useId()}
      sensors={sensors}
      autoScroll={SCROLLING}
      collisionDetection={findDrop}
      accessibility={{ announcements: ANNOUNCEMENTS }}
      onDragStart={({ active }) => onPickUp(String(active.id))}
      onDragMove={({ collisions }) => {
        const drop = dropOf(collisions);
        if (JSON.stringify(drop) !== JSON.stringify(landing)) setLanding(drop);
      }}
      onDragEnd={({ active, activatorEvent, collisions, delta }) => {
        const hasRested = Math.hypot(delta.x, delta.y) <= TOUCH.activationConstraint.tolerance;
        const isLongPress = activatorEvent.type === "touchstart" && hasRested;
        finish(isLongPress ? null : dropOf(collisions));
        if (isLongPress) onLongPress(String(active.id));
      }}
      onDragCancel={() => finish(null)}
    >
      <Landing value={landing}>{children}</Landing>
      <DragOverlay dropAnimation={null} className="cursor-grabbing">
        {dragged && (
          <div className="card flex h-full items-center gap-2.5 border-edge px-4 opacity-80 shadow-lg">
            {STATUS_ICONS[dragged.status]}
            <span className="line-clamp-2 font-medium">{dragged.title}</span>
          </div>
        )}
      </DragOverlay>
    </DndContext>
  );
}

export function DropGroup({ status, ...rest }: { status: TaskStatus } & ComponentProps<"section">): ReactNode {
  const { setNodeRef } = useDroppable({ id: status });
  const landing = use(Landing);
  const isTarget = landing?.status === status && !landing.beside;
  return (
    <section
      {...rest}
      ref={setNodeRef}
      data-status={status}
      className={clsx(rest.className, isTarget && "-outline-offset-2 outline-2 outline-accent")}
    />
  );
}

interface DragRowProps {
  task: TaskLine;
  isFixed: boolean;
  className: string;
  children: ReactNode;
}

export function DragRow({ task: { key, status }, isFixed, className, children }: DragRowProps): ReactNode {
  const drag = useDraggable({ id: key, disabled: isFixed });
  const drop = useDroppable({ id: key, data: { status } });
  const beside = use(Landing)?.beside;
  return (
    <li
      ref={drop.setNodeRef}
      data-task={key}
      data-landing={beside?.task === key ? beside.side : undefined}
      className={clsx("relative", className, drag.isDragging && "pointer-events-none opacity-40")}
    >
      <div
        ref={drag.setNodeRef}
        {...drag.listeners}
        // The browser would otherwise follow a short rest with a click on the row's link.
        onTouchEndCapture={(event) => drag.isDragging && event.cancelable && event.preventDefault()}
        className={clsx(!isFixed && "select-none [-webkit-touch-callout:none]")}
      >
        {children}
      </div>
      {beside?.task === key && !drag.isDragging && (
        <span
          className={clsx(
            "absolute inset-x-0 z-1 h-0.5 bg-accent",
            beside.side === "before" ? "-top-px" : "-bottom-px",
          )}
        />
      )}
    </li>
  );
}
