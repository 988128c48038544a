/** Where the link in a verification mail leads. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { VerifyForm } from "../../ui/account/verify-form.tsx";
import { LoneCard } from "../../ui/shell/lone-card.tsx";
import { currentPerson } from "../_server/request.ts";

export const metadata: Metadata = { title: "Verify your address" };

export default async function VerifyPage(): Promise<ReactNode> {
  const person = await currentPerson();
  const lead = person
    ? `You are signed in as ${person.email}. The link works only if this account asked for it.`
    : "First sign in to the account that asked for this link.";
  return (
    <LoneCard title="Verify your address" lead={lead}>
      <VerifyForm isSignedIn={person !== null} />
    </LoneCard>
  );
}
