/** The server says what a task is and where it runs, so the owner sees that before it is launched. */
import { createInterface } from "node:readline/promises";
import type { StartAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { printableLine, revealed } from "../printable.ts";

export function quote(text: string): string {
  return revealed(text).replace(/^/gm, "  | ");
}

export function checkSameTask(typed: string, { task }: StartAction): void {
  const [asked, given] = [parseTaskKey(typed), parseTaskKey(task.key)];
  const isSame = asked
    ? asked.projectKey === given?.projectKey && asked.number === given.number
    : typed.trim().toLowerCase() === task.id;
  if (!isSame) throw new Refusal("refused", `The server answered with ${task.key}, not ${typed}. Nothing was started.`);
}

/** `agreed` is the value of `--where`. */
export async function confirmPlace(
  { task, where }: StartAction,
  agreed: string | undefined,
  canAsk: boolean,
): Promise<void> {
  if (agreed !== undefined) {
    if (agreed.trim().toLowerCase() === where) return;
    throw new Refusal("conflict", `${task.key} is set to run in "${where}", not "${agreed}". Nothing was started.`);
  }
  if (where !== "cloud") return;
  const warning = `${printableLine(task.key)} is set to run in its vendor's cloud, which sends the task and your code there.`;
  if (!canAsk) throw new Refusal("refused", `${warning} To agree, add: --where cloud`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${warning} Start it? [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Refusal("refused", "Nothing was started.");
}
