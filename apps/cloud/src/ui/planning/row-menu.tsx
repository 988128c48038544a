/** One property's values, or all that can be done to a task with one thumb. */
import { ArrowDown, ArrowUp, ArrowUpToLine, Bot, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { MenuItem } from "../kit/menu.tsx";
import { type MenuOption, OptionMenu } from "../tasks/option-menu.tsx";
import { PRIORITY_ICONS } from "../tasks/task-marks.tsx";
import { PROPERTY_NAMES, type Property } from "../tasks/task-options.tsx";
import type { TaskChange } from "../tasks/use-task-changes.tsx";
import type { MenuKind } from "./task-item.tsx";
import type { Direction } from "./task-moves.ts";

const MOVES = [
  { direction: "top", label: "Move to top", icon: <ArrowUpToLine className="text-muted" /> },
  { direction: "up", label: "Move up", icon: <ArrowUp className="text-muted" /> },
  { direction: "down", label: "Move down", icon: <ArrowDown className="text-muted" /> },
] as const;

interface RowMenuProps {
  kind: MenuKind;
  anchor: HTMLElement;
  options: Record<Property, MenuOption[]>;
  /** The ways to take it out of its project. */
  removals: readonly MenuItem[];
  moveFor(direction: Direction): TaskChange | null;
  onMove(move: TaskChange): void;
  onRename(): void;
  onOpen(kind: Property): void;
  onClose(): void;
}

export function RowMenu({
  kind,
  anchor,
  options,
  removals,
  moveFor,
  onMove,
  onRename,
  onOpen,
  onClose,
}: RowMenuProps): ReactNode {
  if (kind !== "all") {
    return <OptionMenu label={PROPERTY_NAMES[kind]} anchor={anchor} groups={[options[kind]]} onClose={onClose} />;
  }
  const moves = MOVES.flatMap(({ direction, label, icon }) => {
    const move = moveFor(direction);
    return move ? { label, icon, run: () => onMove(move) } : [];
  });
  const edits = [
    { label: "Rename", icon: <Pencil className="text-muted" />, run: onRename },
    { label: "Priority…", icon: PRIORITY_ICONS.high, run: () => onOpen("priority") },
    { label: `${PROPERTY_NAMES.agent}…`, icon: <Bot className="text-muted" />, run: () => onOpen("agent") },
  ];
  return (
    <OptionMenu
      label="Move or change"
      anchor={anchor}
      groups={[moves, options.status, edits, removals.map(({ onClick, ...item }) => ({ ...item, run: onClick }))]}
      onClose={onClose}
    />
  );
}
