/** What a progress update must hold, checked by the cloud or, while that is unreachable, by the relay. */
import { Refusal } from "../refusal.ts";
import type { ToolInput } from "../tools/catalogue.ts";

/** Returns what the agent is told once the update is recorded. */
export function checkProgress({ message, plan, kind }: ToolInput<"report_progress">): string {
  if (kind === "question" && !message) throw new Refusal("invalid_input", "Give the question as `message`.");
  if (!message && !plan?.length) throw new Refusal("invalid_input", "Give a `message`, a `plan`, or both.");
  return kind === "question"
    ? "Recorded, and the user is notified. Carry on with what you can. Their answer will come in the result of a later call on this task, or as a message in your conversation."
    : "Recorded. Carry on.";
}
