"use client";
/** Invites an address, and shows the link the one time that it can be shown. */
import { type ReactNode, useState } from "react";
import { inviteAction } from "../../app/_actions/workspaces.ts";
import type { Invited } from "../../core/workspaces/invite.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { may, ROLE_NAMES, ROLES, type Role } from "../../core/workspaces/roles.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";

function InvitedNotice({ email, link, isMailed, problem }: Invited): ReactNode {
  return (
    <Notice
      tone={problem ? "warn" : "good"}
      title={isMailed ? `A mail with this link is on its way to ${email}.` : `Send this link to ${email}.`}
    >
      {problem && <p>It was not mailed. {problem}</p>}
      <CopyLine text={link} label="link" />
      <p className="text-muted text-xs">It works once, for that address only, and is not shown again.</p>
    </Notice>
  );
}

interface InviteFormProps {
  workspace: WorkspaceView;
  /** The addresses whose invitations are open. */
  open: string[];
}

export function InviteForm({ workspace, open }: InviteFormProps): ReactNode {
  const draft = useDraft<{ email: string; role: Role }>(`invite:${workspace.id}`, { email: "", role: "member" });
  const [invited, setInvited] = useState<Invited>();
  const { busy, error, run } = useAttempt();
  const roles = ROLES.filter((role) => may(workspace.role, "invite", role));

  async function submit(): Promise<void> {
    setInvited(await unwrap(inviteAction(workspace.id, draft.values, draft.requestId())));
    draft.reset();
  }

  return (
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
      {invited && open.includes(invited.email) && <InvitedNotice {...invited} />}
    </Form>
  );
}
