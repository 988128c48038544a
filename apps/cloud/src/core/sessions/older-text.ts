/** Whether an agent works from the text that its task has now. */
import { hash } from "node:crypto";
import type { Session } from "@handback/db/generated/client";
import type { FactOf } from "@handback/protocol/link/facts";
import { sameWording, type Wording, wordingText } from "@handback/protocol/tasks/brief";
import type { AccountContext, Work } from "../context.ts";
import { approvedBrief, briefOf, type KeyedTask } from "../tasks/find-task.ts";
import type { SessionOnTask } from "./find-session.ts";
import { recordEvent } from "./history.ts";
import { changeRun } from "./runs.ts";

export function digestWording(wording: Wording): string {
  return hash("sha256", wordingText(wording));
}

/** False until its agent has been given any text. */
export function hasOlderText({ wordingDigest }: Pick<Session, "wordingDigest">, task: KeyedTask): boolean {
  return wordingDigest !== null && wordingDigest !== digestWording(briefOf(task));
}

/** For a hand-back. An agent that was not launched reads the task itself, and so knows an edit that it made. */
export function answersOlderText({ actor }: Work, { task, session }: SessionOnTask): boolean {
  const approved = approvedBrief(actor, task.id);
  if (approved) return !sameWording(approved, briefOf(task));
  return task.editedBy !== actor.name && hasOlderText(session, task);
}

export function recordRevised(ctx: AccountContext, fact: FactOf<"revised">): Promise<void> {
  const actor = { ...ctx.actor, name: fact.by ?? ctx.actor.name };
  return changeRun({ ...ctx, actor }, fact, async (tx, { session: { id } }) => {
    await tx.db.session.update({ where: { id }, data: { wordingDigest: digestWording(fact.brief) } });
    await recordEvent(tx, id, "revised");
  });
}
