"use client";
/** One member, with what the reader may change about them. */
import { type ReactNode, useState } from "react";
import { changeRoleAction, removeMemberAction } from "../../app/_actions/workspaces.ts";
import type { Member } from "../../core/workspaces/list-members.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { aRole, may, ROLE_NAMES, ROLES, type Role } from "../../core/workspaces/roles.ts";
import { useUserId } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { type Choice, SelectBox } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

const ROLE_HINTS: Record<Role, string> = {
  owner: "An owner can do everything, which includes removing other owners and deleting the workspace.",
  admin: "An admin can also invite people, change roles, remove members and rename the workspace.",
  member: "A member works on projects and tasks, and manages nobody.",
};

const REMOVAL =
  "They and their agents lose access at once. Their open sessions are closed and their tasks unassigned. What they wrote stays.";

interface MemberProps {
  workspace: WorkspaceView;
  member: Member;
}

/** It asks first, since an arrow key is enough to change a select. */
function RoleDialog({ workspace, member, role, onClose }: MemberProps & { role: Role; onClose(): void }): ReactNode {
  const { busy, error, run } = useAttempt();
  const who = member.userId === useUserId() ? "yourself" : revealHidden(member.name);

  async function change(): Promise<void> {
    await unwrap(changeRoleAction(workspace.id, { userId: member.userId, role }));
    onClose();
  }

  const action = (
    <Button variant="primary" busy={busy} onClick={() => run(change)}>
      Change role
    </Button>
  );
  return (
    <Dialog open onClose={onClose} title={`Make ${who} ${aRole(role)}?`} action={action}>
      <p className="text-muted">{ROLE_HINTS[role]}</p>
      <ErrorNotice error={error} />
    </Dialog>
  );
}

export function MemberRow({ workspace, member }: MemberProps): ReactNode {
  const { userId, email, role } = member;
  const name = revealHidden(member.name);
  const isSelf = userId === useUserId();
  const [chosen, setChosen] = useState<Role>();
  const mayChange = !workspace.personal && may(workspace.role, "manage_members", role);
  const options = ROLES.filter((value) => may(workspace.role, "manage_members", value)).map((value) => {
    return { value, label: ROLE_NAMES[value] };
  });
  return (
    <li className="flex items-center gap-1 py-2.5 pr-3 pl-4">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">
          {name} {isSelf && <span className="font-normal text-muted">(you)</span>}
        </p>
        <p className="truncate text-muted text-xs">{email}</p>
      </div>
      {mayChange && !isSelf && (
        <WorkButton
          label="Remove"
          variant="quiet"
          confirm={{ title: `Remove ${name}?`, text: REMOVAL, variant: "danger" }}
          work={() => unwrap(removeMemberAction(workspace.id, { userId }))}
        />
      )}
      {mayChange ? (
        <BareSelect<Role> label={`Role of ${name}`} value={role} options={options} onChange={setChosen} />
      ) : (
        <span className="px-2.5 text-muted">{ROLE_NAMES[role]}</span>
      )}
      {chosen && (
        <RoleDialog workspace={workspace} member={member} role={chosen} onClose={() => setChosen(undefined)} />
      )}
    </li>
  );
}

/** A select whose label is beside it already, or is only spoken. */
export function BareSelect<Value extends string>({ label, ...choice }: Choice<Value> & { label: string }): ReactNode {
  return <SelectBox aria-label={label} disabled={!useHydrated()} {...choice} />;
}
