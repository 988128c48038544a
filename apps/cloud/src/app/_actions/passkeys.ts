"use server";
/** An account's passkeys, and signing in with one. */
import { z } from "zod";
import { enrolmentStart } from "../../core/accounts/authenticators.ts";
import { givenTouch, makeChallenge } from "../../core/accounts/check-touch.ts";
import {
  beginPasskey,
  finishPasskey,
  passkeyChoice,
  passkeyEnd,
  passkeyName,
  removePasskey,
  renamePasskey,
} from "../../core/accounts/passkeys.ts";
import { signInWithPasskey } from "../../core/accounts/sign-ins.ts";
import { accountAction, publicAction } from "../_server/make-action.ts";
import { currentClient, withAddress } from "../_server/request.ts";
import { keepFreshCode, keepSignIn } from "../_server/sign-in-cookies.ts";

export const passkeyChallengeAction = publicAction(z.object({}), makeChallenge);
export const signInWithPasskeyAction = publicAction(givenTouch, async (services, touch) =>
  keepSignIn(await signInWithPasskey(services, touch, await currentClient())),
);
export const beginPasskeyAction = accountAction(enrolmentStart, withAddress(beginPasskey));
export const finishPasskeyAction = accountAction(passkeyEnd, async (ctx, input) => {
  const { freshCode, ...added } = await finishPasskey(ctx, input);
  await keepFreshCode(freshCode);
  return added;
});
export const renamePasskeyAction = accountAction(passkeyName, renamePasskey);
export const removePasskeyAction = accountAction(passkeyChoice, removePasskey);
