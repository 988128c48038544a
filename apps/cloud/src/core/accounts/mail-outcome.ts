/** Tells whoever asked for a mail what became of it. A visitor is told nothing, since it might show who has an account. */
import type { MailOutcome, QueuedMail } from "../../platform/mail/mail.ts";
import { publishChange } from "../changes.ts";
import type { Services } from "../services.ts";
import { addNotice } from "./notices.ts";

export async function noteMailOutcome(services: Services, queued: QueuedMail, outcome: MailOutcome): Promise<void> {
  if (queued.kind === "invitation" && queued.invitationId) {
    const where = { id: queued.invitationId, mailState: { not: outcome } };
    const [changed] = await services.database.asServer((db) =>
      db.invitation.updateManyAndReturn({ where, data: { mailState: outcome } }),
    );
    if (changed) publishChange(services, { kind: "workspace", workspaceId: changed.workspaceId });
  }
  if (queued.kind === "verify" && (outcome === "refused" || outcome === "failed")) {
    const { userId, to } = queued;
    const text = `The mail server did not take the link for ${to}. Check the address, and ask again in Settings.`;
    await services.database.asServer((db) => addNotice(db, { userId, text, at: services.now() }));
    publishChange(services, { kind: "account", userId });
  }
}
