"use client";
/** A button for each provider that the server offers. */
import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import { beginProviderSignInAction } from "../../app/_actions/providers.ts";
import type { ProviderView } from "../../core/accounts/identities.ts";
import { INVITATION_PATH } from "../../core/links.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { keptFragment } from "../browser/use-fragment.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

interface Destination {
  returnTo: string;
}

/** next-auth leaves by script and not by a form, so the pages' `form-action 'self'` can stay. */
export async function leaveForProvider(id: ProviderView["id"]): Promise<void> {
  await signIn(id, { callbackUrl: "/" });
}

function ProviderButton({ provider, returnTo }: Destination & { provider: ProviderView }): ReactNode {
  const { busy, error, run } = useAttempt();

  async function leave(): Promise<void> {
    // Someone who was invited may well use a provider, though they have no account yet.
    const invitation = (returnTo === INVITATION_PATH && keptFragment(INVITATION_PATH)) || undefined;
    await unwrap(beginProviderSignInAction({ returnTo, invitation }));
    await leaveForProvider(provider.id);
  }

  return (
    <>
      <Button busy={busy} className="w-full" onClick={() => run(leave)}>
        Continue with {provider.name}
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}

export function ProviderButtons({ providers, returnTo }: Destination & { providers: ProviderView[] }): ReactNode {
  return (
    <div className="space-y-2 empty:hidden">
      {providers.map((provider) => (
        <ProviderButton key={provider.id} provider={provider} returnTo={returnTo} />
      ))}
    </div>
  );
}
