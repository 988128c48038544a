"use server";
/** Signing in through GitHub or OIDC, and linking them. */
import { text } from "@handback/protocol/input";
import { z } from "zod";
import { enteredCode } from "../../core/accounts/fresh-code.ts";
import { allowLinkChange, linkChange, unlinkIdentity } from "../../core/accounts/identities.ts";
import { invitation } from "../../core/accounts/sign-up.ts";
import { requireActor } from "../../core/actor.ts";
import { returnPath } from "../../ui/account/return-path.ts";
import { accountAction, publicAction } from "../_server/make-action.ts";
import { finishWithCode, keepProviderFlow } from "../_server/provider-flow.ts";
import { withAddress } from "../_server/request.ts";

/** Sealed, it has to fit into a cookie of 4 KB. */
const RETURN_LENGTH = 2000;
const returnTo = z.string().transform(returnPath).pipe(text(RETURN_LENGTH));

export const beginProviderSignInAction = publicAction(z.object({ returnTo, invitation }), (_services, input) =>
  keepProviderFlow({ step: "sign-in", ...input }),
);
export const finishProviderSignInAction = publicAction(enteredCode, finishWithCode);
export const beginLinkAction = accountAction(linkChange.extend({ returnTo }), async (ctx, input) => {
  await withAddress(allowLinkChange)(ctx, input);
  const { signInId } = requireActor(ctx.actor, "person");
  await keepProviderFlow({ step: "link", provider: input.provider, returnTo: input.returnTo, signInId });
});
export const unlinkAction = accountAction(linkChange, withAddress(unlinkIdentity));
