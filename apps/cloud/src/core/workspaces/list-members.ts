import type { Role } from "@handback/db/generated/enums";
import { Refusal } from "@handback/protocol/refusal";
import { type Context, readWorkspace } from "../context.ts";

/** All that teammates learn of each other's accounts. */
export interface Member {
  userId: string;
  name: string;
  email: string;
  role: Role;
}

/** By name. Row-level security hides other people's accounts, so this asks a function that gives these columns only. */
export function listMembers(ctx: Context): Promise<Member[]> {
  return readWorkspace(
    ctx,
    ({ db }) => db.query<Member>`
      SELECT user_id AS "userId", name, email, role FROM workspace_members() ORDER BY lower(name), email`,
  );
}

/** By id, address, or a name that only one has. "me" is the actor's person. */
export async function findMember(ctx: Context, reference: string): Promise<Member> {
  const members = await listMembers(ctx);
  const wanted = reference.toLowerCase() === "me" ? ctx.actor.userId : reference.toLowerCase();
  const exact = members.filter(({ userId, email }) => userId === wanted || email === wanted);
  const [found, another] = exact.length > 0 ? exact : members.filter(({ name }) => name.toLowerCase() === wanted);
  if (found && !another) return found;
  const mend = `Choose from: ${members.map(({ email }) => email).join(", ")}.`;
  if (found) throw new Refusal("invalid_input", `Several members are named ${JSON.stringify(reference)}. ${mend}`);
  throw new Refusal("not_found", `There is no member ${JSON.stringify(reference)}. ${mend}`);
}
