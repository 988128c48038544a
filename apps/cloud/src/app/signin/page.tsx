/** Signing in. */
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { relyingParty } from "../../core/accounts/check-touch.ts";
import { listProviders } from "../../core/accounts/identities.ts";
import { hasAccounts } from "../../core/accounts/sign-up.ts";
import { sharedServices } from "../../core/shared-services.ts";
import { PasskeyButton } from "../../ui/account/passkey-button.tsx";
import { ProviderButtons } from "../../ui/account/provider-buttons.tsx";
import { PROVIDER_PAGE, returnPath } from "../../ui/account/return-path.ts";
import { SignInForm } from "../../ui/account/sign-in-form.tsx";
import { Notice } from "../../ui/kit/notice.tsx";
import { LoneCard, OtherWay } from "../../ui/shell/lone-card.tsx";
import { currentPerson, signedOutReason } from "../_server/request.ts";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: unknown; error?: unknown }>;
}): Promise<ReactNode> {
  const { next, error } = await searchParams;
  // next-auth sends a browser here when a provider fails.
  if (error) redirect(PROVIDER_PAGE);
  const returnTo = returnPath(next);
  if (await currentPerson()) redirect(returnTo);
  const services = sharedServices();
  if (services.firstRun && !(await hasAccounts(services))) {
    return (
      <LoneCard
        title="This server has no owner yet"
        lead="Open the link that Handback printed in its terminal to make the first account."
      />
    );
  }
  const reason = await signedOutReason();
  return (
    <LoneCard title="Sign in">
      {reason && (
        <Notice tone="warn" title="This browser was signed out">
          <p>{reason}</p>
        </Notice>
      )}
      <SignInForm returnTo={returnTo} />
      {relyingParty(services) && <PasskeyButton returnTo={returnTo} />}
      <ProviderButtons providers={listProviders(services)} returnTo={returnTo} />
      <div className="space-y-2">
        <OtherWay href="/reset" label="Forgot your password?" />
        {services.config.signup === "open" && <OtherWay lead="New here?" href="/signup" label="Create an account" />}
      </div>
    </LoneCard>
  );
}
