/** What each reader makes of its kind of text. */
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { TaskSource } from "@handback/protocol/tasks/source";
import type { Priority, TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { count, excerpt, listSome } from "@handback/protocol/wording";

export interface Item {
  /** Where a message says that it is, such as "Line 4". */
  place: string;
  title: string;
  description: string;
  doneWhen: string[];
  status: TaskStatus;
  priority: Priority;
  labels: string[];
  /** Whatever it does not share with the text's other items. */
  source: Partial<Omit<TaskSource, "kind">>;
  /** Names it for good, whatever becomes of its title. Only a tracker's items have one. */
  identity?: string | undefined;
  /** Its heading or its row's number, which tells two items with the same words apart. */
  group?: string | undefined;
}

export interface Reading {
  items: Item[];
  notes: string[];
}

const QUOTED_CHARACTERS = 40;

export function unreadable(problem: string): Refusal {
  return new Refusal("invalid_input", problem);
}

export function checkAmount(amount: number): void {
  if (amount <= LIMITS.importedTasks) return;
  throw unreadable(
    `An import takes up to ${count(LIMITS.importedTasks, "item")}, and this has more. Import it in parts.`,
  );
}

export function quote(text: string): string {
  return `“${excerpt(text.slice(0, LIMITS.title), QUOTED_CHARACTERS)}”`;
}

/** One note that quotes the first few values, or none if there are none. */
export function noteOn(words: string, values: Iterable<string>): string[] {
  const distinct = [...new Set(values)];
  return distinct.length > 0 ? [`${words}: ${listSome(distinct.map(quote))}.`] : [];
}
