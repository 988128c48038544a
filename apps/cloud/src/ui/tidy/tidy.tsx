"use client";
/** The menu items that change, move or delete tasks, for a selection, a row and a task's page alike. */
import { FolderInput, SlidersHorizontal, Trash2 } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { Menu, type MenuItem } from "../kit/menu.tsx";
import { useOptionalSelection, useSelection } from "../planning/selection.tsx";
import type { ProjectFolder } from "../worktrees/project-folder.ts";
import { DeletionActions } from "./deletion-actions.tsx";
import { type Outcome, OutcomeToast, showOutcome } from "./outcome.tsx";
import { TIDY_DIALOGS, type TidyScope } from "./tidy-dialogs.tsx";

type Kind = keyof typeof TIDY_DIALOGS;
type ItemsFor = (tasks: readonly string[], kinds: readonly Kind[]) => MenuItem[];

const ITEMS: Record<Kind, Omit<MenuItem, "onClick">> = {
  change: { label: "Change…", icon: <SlidersHorizontal className="text-muted" /> },
  move: { label: "Move to project…", icon: <FolderInput className="text-muted" /> },
  delete: { label: "Delete", icon: <Trash2 className="text-bad" />, isDanger: true },
};

const Context = createContext<ItemsFor | null>(null);

export function useTidyItems(): ItemsFor {
  const itemsFor = use(Context);
  if (!itemsFor) throw new Error("There is no TidyProvider above this component.");
  return itemsFor;
}

interface TidyProviderProps extends TidyScope {
  /** Left out on a task's page, which shows for itself what has become of the task. */
  folders?: readonly ProjectFolder[];
  children: ReactNode;
}

/** It stands above the list, so that a dialog outlasts the rows that it is about. */
export function TidyProvider({ folders, children, ...scope }: TidyProviderProps): ReactNode {
  const [open, setOpen] = useState<{ kind: Kind; tasks: string[]; id: string } | null>(null);
  const selection = useOptionalSelection();
  const close = (): void => setOpen((current) => (current === open ? null : current));
  const itemsFor: ItemsFor = (tasks, kinds) =>
    kinds
      .filter((kind) => kind !== "move" || scope.destinations.length > 0)
      .map((kind) => ({
        ...ITEMS[kind],
        onClick: () => setOpen({ kind, tasks: [...tasks], id: crypto.randomUUID() }),
      }));

  function finish(outcome: Outcome): void {
    if (open && open.kind !== "change") selection?.mark(open.tasks, false);
    if (folders) showOutcome(outcome);
    close();
  }

  const OpenDialog = open && TIDY_DIALOGS[open.kind];
  return (
    <Context value={itemsFor}>
      {children}
      {OpenDialog && <OpenDialog key={open.id} {...scope} tasks={open.tasks} onDone={finish} onClose={close} />}
      <OutcomeToast
        actionsFor={(deletion) => (
          <DeletionActions
            workspaceId={scope.workspaceId}
            deletion={deletion}
            folders={folders ?? []}
            restoreLabel="Undo"
          />
        )}
      />
    </Context>
  );
}

export function SelectionMenu(): ReactNode {
  const { keys } = useSelection();
  const items = useTidyItems()(keys, ["change", "move", "delete"]);
  return keys.length > 0 && <Menu label="More for the selected tasks" items={items} />;
}

export function TaskMenu({ task }: { task: string }): ReactNode {
  return <Menu label={`More for ${task}`} items={useTidyItems()([task], ["move", "delete"])} />;
}
