/** Back from a provider, with a code still to give or a reason why it did not work. */
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { ProviderCodeForm } from "../../../ui/account/provider-code-form.tsx";
import { returnPath, signInPath } from "../../../ui/account/return-path.ts";
import { Notice } from "../../../ui/kit/notice.tsx";
import { LoneCard, OtherWay } from "../../../ui/shell/lone-card.tsx";
import { currentProviderFlow } from "../../_server/provider-flow.ts";
import { currentPerson } from "../../_server/request.ts";

export const metadata: Metadata = { title: "Sign in" };

const NO_WORD =
  "The provider did not say who you are. If you did not cancel there, try again, or ask this server's operator to look at its log.";

export default async function ProviderPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: unknown }>;
}): Promise<ReactNode> {
  const [flow, person] = await Promise.all([currentProviderFlow(), currentPerson()]);
  const returnTo = flow?.returnTo ?? returnPath((await searchParams).next);
  if (!flow && person) redirect(returnTo);
  const back = <OtherWay href={person ? returnTo : signInPath(returnTo)} label="Go back" />;
  if (flow?.step === "code") {
    return (
      <LoneCard title="Enter your code" lead="Your account has two-factor, however you sign in.">
        <ProviderCodeForm returnTo={returnTo} />
        {back}
      </LoneCard>
    );
  }
  return (
    <LoneCard title={person ? "Nothing was linked" : "You are not signed in"}>
      <Notice tone="bad">{flow?.step === "failed" ? flow.message : NO_WORD}</Notice>
      {back}
    </LoneCard>
  );
}
