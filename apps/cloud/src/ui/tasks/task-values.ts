/** A task as its form holds it, and the way from there to what the operations take. */
import type { TaskChanges } from "@handback/protocol/tasks/fields";
import type { Doer, Place, Priority, TaskStatus } from "@handback/protocol/tasks/vocabulary";

export type TaskValues = {
  title: string;
  description: string;
  /** One item a line. */
  doneWhen: string;
  status: TaskStatus;
  priority: Priority;
  /** Empty for the project's agent. */
  doneBy: Doer | "";
  /** Task keys, with commas or spaces between them. */
  waitsFor: string;
  runIn: Place;
  /** Empty for the project's. */
  computerId: string;
  /** Names of MCP servers, with commas between them. */
  needs: string;
};

export const BLANK_TASK: TaskValues = {
  title: "",
  description: "",
  doneWhen: "",
  status: "todo",
  priority: "none",
  doneBy: "",
  waitsFor: "",
  runIn: "terminal",
  computerId: "",
  needs: "",
};

/** Starts a line that goes on with the item above, as an agent's items of several lines need. */
const CONTINUATION = "    ";
const LIST_MARK = /^(?:[-*•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?/;

export function formatItems(items: readonly string[]): string {
  return items.map((item) => item.replaceAll("\n", `\n${CONTINUATION}`)).join("\n");
}

/** A pasted list loses its bullets and numbers, since the items get numbers of their own. */
export function parseItems(text: string): string[] {
  return text
    .replace(/\r\n?/g, "\n")
    .split(new RegExp(`\n(?!${CONTINUATION})`))
    .map((item) => item.replaceAll(`\n${CONTINUATION}`, "\n").trim().replace(LIST_MARK, ""))
    .filter(Boolean);
}

/** Leaves out what is not given, so that saving never undoes what someone else changed meanwhile. */
export function toTaskInput(values: Partial<TaskValues>): Omit<TaskChanges, "task"> {
  return {
    title: values.title,
    description: values.description,
    done_when: values.doneWhen === undefined ? undefined : parseItems(values.doneWhen),
    status: values.status,
    priority: values.priority,
    done_by: values.doneBy === "" ? null : values.doneBy,
    run_in: values.runIn,
    computer: values.computerId === "" ? null : values.computerId,
    needs: values.needs
      ?.split(/[,;]/)
      .map((name) => name.trim())
      .filter(Boolean),
    waits_for: values.waitsFor?.split(/[\s,;]+/).filter(Boolean),
  };
}
