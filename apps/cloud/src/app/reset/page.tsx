/** Asking for a link that resets the password. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { sharedServices } from "../../core/shared-services.ts";
import { AskForMailForm } from "../../ui/account/ask-for-mail-form.tsx";
import { CopyLine } from "../../ui/kit/copy-line.tsx";
import { LoneCard, OtherWay } from "../../ui/shell/lone-card.tsx";
import { requestResetAction } from "../_actions/accounts.ts";

export const metadata: Metadata = { title: "Reset your password" };

export default function ResetPage(): ReactNode {
  const { mail } = sharedServices();
  return (
    <LoneCard
      title="Reset your password"
      lead={mail ? undefined : "This server sends no mail. Ask its operator to run:"}
    >
      {mail ? (
        <AskForMailForm action={requestResetAction} promise="If that address has an account, a mail is on its way." />
      ) : (
        <CopyLine text="npx handback-cloud admin reset-password EMAIL" />
      )}
      <OtherWay href="/signin" label="Back to signing in" />
    </LoneCard>
  );
}
