/** The ways to make an account that this server offers. */
import type { ReactNode } from "react";
import { requestSignUpAction } from "../../app/_actions/accounts.ts";
import type { ProviderView } from "../../core/accounts/identities.ts";
import { INVITATION_PATH } from "../../core/links.ts";
import { OtherWay } from "../shell/lone-card.tsx";
import { AskForMailForm } from "./ask-for-mail-form.tsx";
import { ProviderButtons } from "./provider-buttons.tsx";
import { signInPath } from "./return-path.ts";
import { SignUpForm } from "./sign-up-form.tsx";

export interface SignUpOffer {
  hasMail: boolean;
  passwordLength: number;
  providers: ProviderView[];
}

interface SignUpWaysProps {
  offer: SignUpOffer;
  invited?: { token: string; email: string };
}

export function SignUpWays({ offer, invited }: SignUpWaysProps): ReactNode {
  const returnTo = invited ? INVITATION_PATH : "/";
  return (
    <>
      {offer.hasMail ? (
        <AskForMailForm
          action={requestSignUpAction}
          promise="A mail with the next step is on its way."
          invited={invited}
        />
      ) : (
        <SignUpForm passwordLength={offer.passwordLength} invited={invited} />
      )}
      <ProviderButtons providers={offer.providers} returnTo={returnTo} />
      <OtherWay lead="Have one already?" href={signInPath(returnTo)} label="Sign in" />
    </>
  );
}
