import type { Member } from "../../core/workspaces/list-members.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";

/** Their name, with their address if another member has the same name. */
export function memberLabel({ userId, name, email }: Member, members: readonly Member[]): string {
  const isShared = members.some((other) => other.userId !== userId && other.name === name);
  return revealHidden(isShared ? `${name} (${email})` : name);
}
