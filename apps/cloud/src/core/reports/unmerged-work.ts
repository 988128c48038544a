/** What follows from a computer's word on a session's work. Where it has said nothing, nothing is claimed. */
import type { Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";

type Subject = Pick<Session, "userId" | "computerId" | "computerName" | "state" | "workState" | "worktreeState">;

/** Refuses work that is known to be neither merged nor pushed, and says what this person can do about that. */
export function checkDelivered(taskKey: string, session: Subject, userId: string): void {
  const { workState, worktreeState, computerName } = session;
  if (workState !== "unmerged" && workState !== "conflicting") return;
  const conflict = workState === "conflicting" ? ", and it conflicts with the branch that it would go into" : "";
  const problem = `The work on ${taskKey} is neither merged nor pushed${conflict}.`;
  const refuse = (rest: string): Refusal => new Refusal("unmerged", `${problem} ${rest}`);
  if (!session.computerId) throw refuse(`That is the last word from ${computerName}, which has been removed.`);
  if (session.userId !== userId) throw refuse(`Only your teammate can merge it, on ${computerName}.`);
  if (worktreeState !== "present") throw refuse(`Its worktree on ${computerName} is gone.`);
  if (!hasHandedBack(session.state)) throw refuse("To merge it, mark its session finished first.");
  if (conflict) throw refuse("You can send the conflict back from the task's page.");
  throw new Refusal("mergeable", `${problem} It is only in its worktree on ${computerName}.`);
}
