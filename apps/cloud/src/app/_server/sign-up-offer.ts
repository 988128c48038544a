import { listProviders } from "../../core/accounts/identities.ts";
import { MIN_PASSWORD_LENGTH } from "../../core/accounts/passwords.ts";
import type { Services } from "../../core/services.ts";
import type { SignUpOffer } from "../../ui/account/sign-up-ways.tsx";

export function signUpOffer(services: Services): SignUpOffer {
  return { hasMail: Boolean(services.mail), passwordLength: MIN_PASSWORD_LENGTH, providers: listProviders(services) };
}
