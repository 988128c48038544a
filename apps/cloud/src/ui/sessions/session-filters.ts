/** What the list of sessions can be narrowed by. */

import { SESSION_STATE_NAMES } from "@handback/protocol/sessions/vocabulary";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionFilter } from "../../core/sessions/browse-sessions.ts";
import { computerOptions } from "../computers/presence.tsx";
import type { QueryFilter } from "../kit/query-filters.tsx";

export const STATE_NAMES: Record<NonNullable<SessionFilter["state"]>, string> = {
  active: "At work",
  finished: SESSION_STATE_NAMES.finished,
  stopped: SESSION_STATE_NAMES.stopped,
  failed: SESSION_STATE_NAMES.failed,
  done: SESSION_STATE_NAMES.done,
  closed: SESSION_STATE_NAMES.closed,
};

export function sessionFilters(
  projects: readonly { key: string; name: string }[],
  computers: readonly ComputerView[],
): QueryFilter[] {
  const states = Object.entries(STATE_NAMES).map(([value, label]) => ({ value, label }));
  return [
    { name: "state", label: "State", options: [{ value: "", label: "Any state" }, ...states] },
    projectFilter(projects),
    {
      name: "computer",
      label: "Computer",
      options: [{ value: "", label: "All computers" }, ...computerOptions(computers)],
    },
  ];
}

export function projectFilter(projects: readonly { key: string; name: string }[]): QueryFilter {
  const options = projects.map(({ key, name }) => ({ value: key, label: name }));
  return { name: "project", label: "Project", options: [{ value: "", label: "All projects" }, ...options] };
}
