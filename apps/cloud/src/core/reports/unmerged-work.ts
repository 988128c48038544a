/** What follows from a computer's word on a session's work. */
import type { Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";

type Subject = Pick<
  Session,
  | "userId"
  | "computerId"
  | "computerName"
  | "state"
  | "worktree"
  | "deleted"
  | "workState"
  | "worktreeState"
  | "returnedBy"
>;

/** A teammate's reply closes a session, but its owner may still merge the work as it is. */
export function isReviewable({ state, returnedBy }: Pick<Session, "state" | "returnedBy">): boolean {
  return hasHandedBack(state) || (state === "closed" && returnedBy !== null);
}

/** A computer tells where the work in a worktree stands a moment after the hand-back. */
function isAwaited({ worktree, worktreeState, computerId, deleted, state }: Subject): boolean {
  return worktree !== null && worktreeState === null && computerId !== null && !deleted && hasHandedBack(state);
}

/** Refuses work that is neither merged nor pushed, or not yet known to be, and says what this person can do about that. */
export function checkDelivered(taskKey: string, session: Subject, userId: string): void {
  const { workState, worktreeState, computerName } = session;
  if (isAwaited(session)) {
    const problem = `${computerName} has not said yet whether the work on ${taskKey} is merged or pushed.`;
    throw new Refusal(session.userId === userId ? "mergeable" : "unmerged", problem);
  }
  if (workState !== "unmerged" && workState !== "conflicting") return;
  const conflict = workState === "conflicting" ? ", and it conflicts with the branch that it would go into" : "";
  const problem = `The work on ${taskKey} is neither merged nor pushed${conflict}.`;
  const refuse = (rest: string): Refusal => new Refusal("unmerged", `${problem} ${rest}`);
  if (!session.computerId) throw refuse(`That is the last word from ${computerName}, which has been removed.`);
  if (session.userId !== userId) throw refuse(`Only your teammate can merge it, on ${computerName}.`);
  if (worktreeState !== "present") throw refuse(`Its worktree on ${computerName} is gone.`);
  if (!isReviewable(session)) {
    if (session.state !== "closed") throw refuse("To merge it, choose Move to review on its session first.");
    throw refuse("Its session is closed. To merge it here, start the task again first.");
  }
  if (conflict && session.returnedBy) throw refuse("Start the task again, and have its agent resolve that.");
  if (conflict) throw refuse("You can send the conflict back from the task's page.");
  throw new Refusal("mergeable", `${problem} It is only in its worktree on ${computerName}.`);
}
