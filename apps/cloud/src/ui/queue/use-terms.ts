/** The terms that are chosen in the Queue dialog. They are a draft, so a reload does not turn a later beginning into Now. */
import type { QueueAction } from "@handback/protocol/commands/order";
import { useDraft } from "../browser/use-draft.ts";
import { localTime, type Terms } from "./queue-terms.tsx";

const NOW = "now";

export type SuggestedTerms = Pick<Terms, "atOnce" | "hours"> & Pick<QueueAction, "beginsAt">;

interface ChosenTerms {
  terms: Terms;
  change(changes: Partial<Terms>): void;
  forget(): void;
}

/** Each selection of tasks has its own draft, whichever computer is chosen for it. */
export function useTerms(selection: string, suggested: SuggestedTerms): ChosenTerms {
  const { values, bind, forget } = useDraft(`queue:${selection}`, {
    atOnce: String(suggested.atOnce),
    begins: suggested.beginsAt ? localTime(suggested.beginsAt) : NOW,
    hours: String(suggested.hours),
  });
  return {
    terms: {
      atOnce: Number(values.atOnce),
      begins: values.begins === NOW ? null : values.begins,
      hours: Number(values.hours),
    },
    change(changes: Partial<Terms>): void {
      for (const [name, value] of Object.entries(changes)) bind(name as keyof Terms).onChange(String(value ?? NOW));
    },
    forget,
  };
}
