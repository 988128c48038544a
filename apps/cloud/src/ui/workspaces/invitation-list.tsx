/** The invitations that are open, each with what became of its mail and a way to revoke it. */
import { count } from "@handback/protocol/wording";
import { Mail } from "lucide-react";
import type { ReactNode } from "react";
import { inviteAction, revokeInvitationAction } from "../../app/_actions/workspaces.ts";
import type { InvitationView, Invited } from "../../core/workspaces/invite.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { may, ROLE_NAMES } from "../../core/workspaces/roles.ts";
import { unwrap } from "../browser/result.ts";
import { ActionButton, WorkButton } from "../kit/action-button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";

const DAY_MILLISECONDS = 86_400_000;

const MAIL_WORDS: Record<NonNullable<InvitationView["mailState"]>, { text: string; isProblem?: true }> = {
  waiting: { text: "Its mail is being sent." },
  sent: { text: "The mail server took its mail." },
  delayed: { text: "The mail server has not taken its mail, which is tried again for a day.", isProblem: true },
  refused: { text: "The mail server refused mail for this address. Check its spelling.", isProblem: true },
  failed: { text: "Its mail could not be sent in a day of trying.", isProblem: true },
};

interface RowProps {
  workspace: WorkspaceView;
  /** The invitations that this page made, with their links. */
  made: Invited[];
  onMade(invited: Invited): void;
  now: Date;
}

function Row({ workspace, invitation, made, onMade, now }: RowProps & { invitation: InvitationView }): ReactNode {
  const { id, email, role, mailState, expiresAt } = invitation;
  const { link, problem } = made.find((invited) => invited.id === id) ?? {};
  const mail = problem
    ? { text: `It was not mailed. ${problem}`, isProblem: true }
    : mailState && MAIL_WORDS[mailState];
  const isByHand = !mail || mail.isProblem;
  const mayChange = may(workspace.role, "invite", role);
  // The id of the invitation that is replaced names the request, so a second try makes no second link.
  const renew = async (): Promise<void> => onMade(await unwrap(inviteAction(workspace.id, { email, role }, id)));
  return (
    <li className="space-y-2 py-2.5 pr-2 pl-4">
      <div className="flex items-center gap-x-1">
        <Mail className="mr-2 text-muted" />
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{email}</p>
          <p className="text-muted text-xs">
            {ROLE_NAMES[role]}. Ends within {count(Math.ceil((+expiresAt - +now) / DAY_MILLISECONDS), "day")}.
          </p>
        </div>
        {mayChange && !link && isByHand && (
          <WorkButton
            label="New link"
            variant="quiet"
            confirm={{ title: `Make a new link for ${email}?`, text: "The earlier link stops working." }}
            work={renew}
          />
        )}
        {mayChange && (
          <ActionButton
            label="Revoke"
            variant="quiet"
            action={() => revokeInvitationAction(workspace.id, { invitationId: id })}
          />
        )}
      </div>
      {(mail || link) && (
        <div role="status" className="space-y-2 pr-2">
          {mail && <p className={mail.isProblem ? "text-warn" : "text-muted"}>{mail.text}</p>}
          {link && (
            <>
              {isByHand && <p>Send this link to {email} yourself.</p>}
              <CopyLine text={link} label="link" />
              <p className="text-muted text-xs">It works once, for that address only, and is not shown again.</p>
            </>
          )}
        </div>
      )}
    </li>
  );
}

export function InvitationList({ invitations, ...shared }: RowProps & { invitations: InvitationView[] }): ReactNode {
  if (invitations.length === 0) return null;
  return (
    <ul aria-label="Open invitations" className="card divide-y">
      {invitations.map((invitation) => (
        <Row key={invitation.id} invitation={invitation} {...shared} />
      ))}
    </ul>
  );
}
