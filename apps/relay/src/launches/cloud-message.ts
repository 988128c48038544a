/** The message that starts a session in an agent vendor's cloud, which may have no way to fetch its task. */
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { type Brief, formatBrief } from "@handback/protocol/tasks/brief";
import { paragraphs } from "@handback/protocol/wording";

/** Linux takes 128 KiB in one argument. Windows takes 32,767 characters in all, and quoting can double them. */
const ARGUMENT_BYTES = process.platform === "win32" ? 16_000 : 128_000;

/** It opens with fixed words, so no CLI takes a task's text for a flag, a command or a session's id. */
export function cloudMessage(task: Brief, sessionId: string): string {
  return paragraphs(
    `Work on Handback task ${task.key} as session ${shortId(sessionId)}.`,
    formatBrief(task),
    "If you have Handback's tools, call start_task with that task and session, and hand back with finish_task. " +
      "If not, end with a summary and a verdict on each Done when item.",
  );
}

export function checkCloudMessage(task: Brief): void {
  const bytes = Buffer.byteLength(cloudMessage(task, task.id));
  if (bytes <= ARGUMENT_BYTES) return;
  const sizes = `${bytes.toLocaleString("en")} bytes, and a cloud launch carries ${ARGUMENT_BYTES.toLocaleString("en")}`;
  throw new Refusal("invalid_input", `${task.key} is too long: ${sizes}. Shorten it, or run it in a terminal.`);
}
