"use client";
/** Invites an address, above the open invitations. Only the page that made a link can show it. */
import { type ReactNode, useState } from "react";
import { inviteAction } from "../../app/_actions/workspaces.ts";
import type { InvitationView, Invited } from "../../core/workspaces/invite.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { may, ROLE_NAMES, ROLES, type Role } from "../../core/workspaces/roles.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { InvitationList } from "./invitation-list.tsx";

interface InviteFormProps {
  workspace: WorkspaceView;
  /** Those that are open. */
  invitations: InvitationView[];
  now: Date;
}

export function InviteForm({ workspace, invitations, now }: InviteFormProps): ReactNode {
  const draft = useDraft<{ email: string; role: Role }>(`invite:${workspace.id}`, { email: "", role: "member" });
  const [made, setMade] = useState<Invited[]>([]);
  const keep = (invited: Invited): void => setMade((earlier) => [...earlier, invited]);
  const { busy, error, run } = useAttempt();
  const roles = ROLES.filter((role) => may(workspace.role, "invite", role));

  async function submit(): Promise<void> {
    keep(await unwrap(inviteAction(workspace.id, draft.values, draft.requestId())));
    draft.reset();
  }

  return (
    <>
      <Form busy={busy} onSubmit={() => run(submit)}>
        <div className="grid grid-cols-[1fr_auto] items-end gap-x-2 gap-y-3 max-md:*:first:col-span-2 md:grid-cols-[1fr_8rem_auto]">
          <TextField label="Email" inputMode="email" required {...VERBATIM} {...draft.bind("email")} />
          <Select
            label="Role"
            options={roles.map((value) => ({ value, label: ROLE_NAMES[value] }))}
            {...draft.bind("role")}
          />
          <Button type="submit" variant="primary" busy={busy}>
            Invite
          </Button>
        </div>
        <ErrorNotice error={error} />
      </Form>
      <InvitationList workspace={workspace} invitations={invitations} made={made} onMade={keep} now={now} />
    </>
  );
}
