"use server";
/** An account's factors, password and sign-ins. */
import { z } from "zod";
import {
  authenticatorChoice,
  beginEnrolment,
  enrolmentEnd,
  enrolmentStart,
  finishEnrolment,
  removeAuthenticator,
  renewRecoveryCodes,
} from "../../core/accounts/authenticators.ts";
import { changePassword, passwordChange } from "../../core/accounts/change-password.ts";
import { enterCode, enteredCode } from "../../core/accounts/fresh-code.ts";
import { revokeSignIn, signInChoice } from "../../core/accounts/sign-ins.ts";
import { accountAction, creating } from "../_server/make-action.ts";
import { currentFreshCode, withAddress } from "../_server/request.ts";
import { keepFreshCode } from "../_server/sign-in-cookies.ts";

export const beginEnrolmentAction = accountAction(enrolmentStart, withAddress(beginEnrolment));
export const finishEnrolmentAction = creating(
  accountAction(enrolmentEnd, async (ctx, input) => {
    const { freshCode, ...enrolled } = await finishEnrolment(ctx, input);
    await keepFreshCode(freshCode);
    return enrolled;
  }),
);
export const removeAuthenticatorAction = accountAction(authenticatorChoice, removeAuthenticator);
export const renewRecoveryCodesAction = accountAction(z.object({}), renewRecoveryCodes);
export const changePasswordAction = accountAction(passwordChange, withAddress(changePassword));
export const revokeSignInAction = accountAction(signInChoice, revokeSignIn);

/** Entering a code, which then counts in this browser for a few minutes. */
export const enterCodeAction = accountAction(enteredCode, async (ctx, input) => {
  await keepFreshCode(await withAddress(enterCode)(ctx, input));
  return currentFreshCode();
});
