"use client";
/** Which of a project's tasks are selected. The tab keeps that through a change of view or filter, and a reload. */
import { clsx } from "clsx";
import { createContext, type MouseEvent, type ReactNode, use, useRef } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import { shownKeys } from "./row-focus.ts";

export interface Selection {
  /** While this is true, a press on a row selects it instead of opening it. */
  isSelecting: boolean;
  keys: readonly string[];
  /** Selects or deselects these, and leaves the others as they are. */
  mark(keys: readonly string[], isSelected: boolean): void;
  /** With `isRange`, every row from the one that was toggled last to this one changes with it. */
  toggle(key: string, isRange?: boolean): void;
  /** Selects these and no others. */
  replace(keys: string[]): void;
  begin(): void;
  end(): void;
}

const Context = createContext<Selection | null>(null);
const NOTHING = { isSelecting: false, keys: [] as string[] };

/** For what also shows on pages that have no selection. */
export function useOptionalSelection(): Selection | null {
  return use(Context);
}

export function useSelection(): Selection {
  const selection = use(Context);
  if (!selection) throw new Error("There is no SelectionProvider above this component.");
  return selection;
}

function rowsBetween(from: string | undefined, to: string): string[] {
  const rows = shownKeys();
  const ends = [rows.indexOf(from ?? to), rows.indexOf(to)];
  return ends.includes(-1) ? [to] : rows.slice(Math.min(...ends), Math.max(...ends) + 1);
}

export function SelectionProvider({ projectId, children }: { projectId: string; children: ReactNode }): ReactNode {
  const [{ isSelecting, keys }, keep] = useRemembered("sessionStorage", `selection:${projectId}`, NOTHING);
  const lastToggled = useRef<string>(undefined);

  function mark(changed: readonly string[], isSelected: boolean): void {
    const others = keys.filter((key) => !changed.includes(key));
    const next = isSelected ? [...others, ...changed] : others;
    keep({ isSelecting: isSelected || next.length > 0, keys: next });
  }

  const selection: Selection = {
    isSelecting,
    keys,
    mark,
    toggle(key, isRange): void {
      mark(isRange && keys.length > 0 ? rowsBetween(lastToggled.current, key) : [key], !keys.includes(key));
      lastToggled.current = key;
    },
    replace: (chosen) => keep({ isSelecting: chosen.length > 0, keys: chosen }),
    begin: () => keep({ isSelecting: true, keys }),
    end: () => keep(NOTHING),
  };
  return <Context value={selection}>{children}</Context>;
}

/** For a row's link. Enter, and a click with Ctrl or ⌘, still open the task. */
export function useSelectingClick(key: string): (event: MouseEvent) => void {
  const { isSelecting, toggle } = useSelection();
  return (event) => {
    if (event.detail === 0 || event.ctrlKey || event.metaKey || !(isSelecting || event.shiftKey)) return;
    event.preventDefault();
    toggle(key, event.shiftKey);
  };
}

interface TickProps {
  label: string;
  isTicked: boolean;
  /** Tab passes a row's box by, since `x` reaches it. */
  isTabStop?: boolean;
  className: string;
  onPress(isRange: boolean): void;
}

/** Until something is being selected, only a mouse that is over its `group` brings it out. */
function Tick({ label, isTicked, isTabStop, className, onPress }: TickProps): ReactNode {
  const { isSelecting } = useSelection();
  return (
    <label
      className={clsx(
        "z-1 flex shrink-0 cursor-pointer items-center justify-center",
        !isSelecting && "pointer-coarse:hidden opacity-0 group-hover:opacity-100 max-md:hidden",
        className,
      )}
    >
      <input
        type="checkbox"
        aria-label={label}
        tabIndex={isTabStop && isSelecting ? undefined : -1}
        disabled={!useHydrated()}
        checked={isTicked}
        onChange={({ nativeEvent }) => onPress("shiftKey" in nativeEvent && nativeEvent.shiftKey === true)}
        className="size-4 cursor-pointer accent-action md:size-3.5"
      />
    </label>
  );
}

export function TaskTick({ task, className }: { task: string; className: string }): ReactNode {
  const { keys, toggle } = useSelection();
  return (
    <Tick
      label={`Select ${task}`}
      isTicked={keys.includes(task)}
      className={className}
      onPress={(isRange) => toggle(task, isRange)}
    />
  );
}

export function GroupTick({ name, tasks, className }: { name: string; tasks: string[]; className: string }): ReactNode {
  const { keys, mark } = useSelection();
  const isTicked = tasks.every((key) => keys.includes(key));
  return (
    <Tick
      label={`Select all that ${name} shows`}
      isTabStop
      {...{ isTicked, className }}
      onPress={() => mark(tasks, !isTicked)}
    />
  );
}
