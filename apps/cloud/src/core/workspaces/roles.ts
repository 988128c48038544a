/** What each role may do. Every member may read and change the workspace's projects, tasks and reports. */
import type { Role } from "@handback/db/generated/enums";
import { Refusal } from "@handback/protocol/refusal";

export type { Role };

/** Highest first. */
export const ROLES = ["owner", "admin", "member"] as const satisfies Role[];
export const ROLE_NAMES: Record<Role, string> = { owner: "Owner", admin: "Admin", member: "Member" };

const RIGHTS = {
  invite: { roles: ["owner", "admin"], words: "invite people" },
  manage_members: { roles: ["owner", "admin"], words: "change roles and remove members" },
  rename: { roles: ["owner", "admin"], words: "rename the workspace" },
  export: { roles: ["owner", "admin"], words: "export the workspace" },
  manage_projects: { roles: ["owner", "admin"], words: "archive or delete a project" },
  erase_tasks: { roles: ["owner", "admin"], words: "delete tasks for good" },
  stop_teammates: { roles: ["owner", "admin"], words: "end a teammate's terminal" },
  delete_comments: { roles: ["owner", "admin"], words: "delete comments that have no author" },
  delete: { roles: ["owner"], words: "delete the workspace" },
} satisfies Record<string, { roles: Role[]; words: string }>;
export type Right = keyof typeof RIGHTS;

/** `over` is a role that is given, changed or taken away. Nobody does that to one above their own. */
export function may(role: Role, right: Right, over: Role = "member"): boolean {
  const holders: Role[] = RIGHTS[right].roles;
  return holders.includes(role) && ROLES.indexOf(role) <= ROLES.indexOf(over);
}

export function requireRight({ role }: { role: Role }, right: Right, over?: Role): void {
  const { roles, words } = RIGHTS[right];
  if (!may(role, right)) throw new Refusal("refused", `Only an ${roles.join(" or ")} may ${words}.`);
  if (!may(role, right, over)) throw new Refusal("refused", `Only an owner may give or take the role of ${over}.`);
}

/** Such as "an admin". */
export function aRole(role: Role): string {
  return `${role === "member" ? "a" : "an"} ${role}`;
}
