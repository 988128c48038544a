/** The values that a task's status, priority and agent can be set to, for menus and the palette. */
import { type Agent, DOER_NAMES, DOERS, PRIORITIES, TASK_STATUSES, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { Bot, User } from "lucide-react";
import type { MenuOption } from "./option-menu.tsx";
import { PRIORITY_ICONS, PRIORITY_NAMES, STATUS_ICONS, STATUS_NAMES } from "./task-marks.tsx";
import type { TaskChange, TaskProperties } from "./use-task-changes.tsx";

export const PROPERTY_NAMES = { status: "Status", priority: "Priority", agent: "Agent" };
export type Property = keyof typeof PROPERTY_NAMES;

export function optionsFor(
  task: TaskProperties,
  project: { agent: Agent | null },
  change: (change: TaskChange) => void,
): Record<Property, MenuOption[]> {
  return {
    status: TASK_STATUSES.map((status) => ({
      label: STATUS_NAMES[status],
      icon: STATUS_ICONS[status],
      isChosen: status === task.status,
      run: () => change({ task: task.key, status }),
    })),
    priority: PRIORITIES.map((priority) => ({
      label: PRIORITY_NAMES[priority],
      icon: PRIORITY_ICONS[priority],
      isChosen: priority === task.priority,
      run: () => change({ task: task.key, priority }),
    })),
    agent: [null, ...DOERS].map((doneBy) => ({
      label: doneBy ? DOER_NAMES[doneBy] : `Default (${DOER_NAMES[whoDoes({ doneBy }, project)]})`,
      icon: doneBy === "human" ? <User className="text-muted" /> : <Bot className="text-muted" />,
      isChosen: doneBy === task.doneBy,
      run: () => change({ task: task.key, done_by: doneBy }),
    })),
  };
}
