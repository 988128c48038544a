"use client";
/** A task's status, priority and agent on its page, each changed by a menu, a key or the palette. */
import { type Agent, DOER_NAMES, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { type ReactNode, useEffect, useId, useOptimistic, useState } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Fact } from "../kit/list.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { usePaletteItems } from "../palette/overlay.ts";
import { OptionMenu } from "./option-menu.tsx";
import { PRIORITY_NAMES, PriorityMark, STATUS_NAMES, StatusMark } from "./task-marks.tsx";
import { optionsFor, PROPERTY_NAMES, type Property } from "./task-options.tsx";
import { type TaskProperties, useTaskChanges, withChange } from "./use-task-changes.tsx";

const PROPERTIES = Object.keys(PROPERTY_NAMES) as Property[];

interface PropertyPickersProps {
  task: TaskProperties;
  project: { workspaceId: string; agent: Agent | null };
}

export function PropertyPickers({ task: saved, project }: PropertyPickersProps): ReactNode {
  const id = useId();
  const isHydrated = useHydrated();
  const [task, showAtOnce] = useOptimistic(saved, withChange<TaskProperties>);
  const { change, feedback } = useTaskChanges(project.workspaceId, showAtOnce);
  const [menu, setMenu] = useState<{ property: Property; anchor: HTMLElement } | null>(null);
  const options = optionsFor(task, project, change);
  const names: Record<Property, string> = {
    status: STATUS_NAMES[task.status],
    priority: PRIORITY_NAMES[task.priority],
    agent: DOER_NAMES[whoDoes(task, project)],
  };
  const values: Record<Property, ReactNode> = {
    status: <StatusMark status={task.status} />,
    priority: <PriorityMark priority={task.priority} />,
    agent: names.agent,
  };

  function open(property: Property): void {
    const anchor = document.getElementById(id + property);
    anchor?.scrollIntoView({ block: "nearest" });
    setMenu(anchor && { property, anchor });
  }

  useEffect(() => () => menu?.anchor.focus(), [menu]);

  usePageKeys({ s: () => open("status"), p: () => open("priority"), a: () => open("agent") });
  usePaletteItems(
    PROPERTIES.flatMap((property) =>
      options[property]
        .filter(({ isChosen }) => !isChosen)
        .map((option) => ({ ...option, label: `${PROPERTY_NAMES[property]}: ${option.label}` })),
    ),
  );

  return PROPERTIES.map((property) => (
    <Fact key={property} name={PROPERTY_NAMES[property]}>
      <button
        type="button"
        id={id + property}
        disabled={!isHydrated}
        aria-haspopup="menu"
        onClick={() => open(property)}
        className="-mx-2 -my-1.25 block w-full scroll-my-20 rounded-md px-2 py-1.25 text-left hover:bg-hover"
        aria-label={`${PROPERTY_NAMES[property]}: ${names[property]}`}
      >
        {values[property]}
      </button>
      {menu?.property === property && (
        <OptionMenu
          label={PROPERTY_NAMES[property]}
          anchor={menu.anchor}
          groups={[options[property]]}
          onClose={() => setMenu(null)}
        />
      )}
      {property === "agent" && feedback}
    </Fact>
  ));
}
