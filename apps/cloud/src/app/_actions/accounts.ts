"use server";
import { z } from "zod";
import {
  addressChange,
  changeAddress,
  requestVerification,
  verification,
  verifyAddress,
} from "../../core/accounts/change-address.ts";
/** Making an account, getting back into one, its profile and its first-run guide. */
import { claim, claimServer } from "../../core/accounts/claim-server.ts";
import { openedLink, readLink } from "../../core/accounts/mailed-links.ts";
import { dismissNotice, noticeChoice } from "../../core/accounts/notices.ts";
import { changeName, newName } from "../../core/accounts/profile.ts";
import { finishReset, requestReset, resetEnd, resetRequest } from "../../core/accounts/reset-by-mail.ts";
import {
  directSignUp,
  finishSignUp,
  requestSignUp,
  signUp,
  signUpEnd,
  signUpRequest,
} from "../../core/accounts/sign-up.ts";
import { dismissal, dismissFirstRun } from "../../core/guide/first-run.ts";
import { accountAction, publicAction } from "../_server/make-action.ts";
import { currentClient, withAddress } from "../_server/request.ts";
import { keepSignIn } from "../_server/sign-in-cookies.ts";

export const claimServerAction = publicAction(claim, claimServer);
export const signUpAction = publicAction(directSignUp, withAddress(signUp));
export const requestSignUpAction = publicAction(signUpRequest, withAddress(requestSignUp));
export const readLinkAction = publicAction(openedLink, readLink);
export const finishSignUpAction = publicAction(signUpEnd, finishSignUp);
export const requestResetAction = publicAction(resetRequest, withAddress(requestReset));
export const finishResetAction = publicAction(resetEnd, async (services, input) =>
  keepSignIn(await finishReset(services, input, await currentClient())),
);

/** A person's name and address. */
export const changeNameAction = accountAction(newName, changeName);
export const changeAddressAction = accountAction(addressChange, withAddress(changeAddress));
export const requestVerificationAction = accountAction(z.object({}), requestVerification);
export const verifyAddressAction = accountAction(verification, verifyAddress);

/** The first-run guide. */
export const dismissFirstRunAction = accountAction(dismissal, dismissFirstRun);

export const dismissNoticeAction = accountAction(noticeChoice, dismissNotice);
