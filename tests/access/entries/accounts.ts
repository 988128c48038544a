import { accountChallenge } from "@handback/protocol/commands/signed-text";
import { generate } from "otplib";
import { beginEnrolment } from "../../../apps/cloud/src/core/accounts/authenticators.ts";
import { makeChallenge } from "../../../apps/cloud/src/core/accounts/check-touch.ts";
import { storeIdentity } from "../../../apps/cloud/src/core/accounts/identities.ts";
import { makeLink } from "../../../apps/cloud/src/core/accounts/mailed-links.ts";
import { beginPasskey } from "../../../apps/cloud/src/core/accounts/passkeys.ts";
import { PASSWORD } from "../../support/cloud.ts";
import { makePasskey } from "../../support/passkey.ts";
import { at, type Entries, open, own, proven, readable, self } from "../rules.ts";
import { ADDRESS, type Scene } from "../scene.ts";

const password = "another made-up password";
const email = "member@example.com";
const guessed = { secret: "guessed" };

const mailed =
  (purpose: "sign-up" | "verify" | "reset", rest = {}) =>
  async (s: Scene) => {
    const holder = purpose === "sign-up" ? { email: "new@example.com" } : { email, userId: s.member.userId };
    return { secret: new URL(await makeLink(s.services, purpose, holder)).hash.slice(1), ...rest };
  };

async function enrolment(s: Scene) {
  const { secret, ticket } = await beginEnrolment(s.member.ctx, {}, ADDRESS);
  // A slow run may reach the next time step, and the code of the one before is still taken.
  return { ticket, code: await generate({ secret }), name: "Taken" };
}

async function touch(s: Scene) {
  const ticket = await makeChallenge(s.services);
  return { ticket, ...s.passkey.touch(await accountChallenge(ticket)) };
}

async function linkedToGitHub(s: Scene) {
  const profile = { provider: "github", subject: "1", label: "member", verifiedEmail: null } as const;
  await s.services.database.asServer((db) => storeIdentity(s.services, db, s.member.userId, profile));
  return { provider: "github" };
}

async function notice(s: Scene) {
  const data = { userId: s.member.userId, text: "You were removed.", at: s.services.now() };
  return { noticeId: (await s.services.database.asServer((db) => db.notice.create({ data }))).id };
}

export const accounts: Entries = {
  actions: {
    claimServerAction: open({ email, password, remoteStart: "auto", ...guessed }),
    signUpAction: open({ email, password }),
    requestSignUpAction: open({ email }),
    requestResetAction: open({ email }),
    readLinkAction: proven(mailed("reset", { purpose: "reset" }), guessed),
    finishSignUpAction: proven(mailed("sign-up", { password }), guessed),
    finishResetAction: proven((s) => mailed("reset", { password, code: s.recoveryCodes[0] })(s), guessed),
    changeNameAction: self({ name: "New" }),
    changeAddressAction: self({ email: "another@example.com", password: PASSWORD }),
    dismissNoticeAction: own(notice),
    requestVerificationAction: self(),
    verifyAddressAction: own(mailed("verify")),
    changePasswordAction: self({ current: PASSWORD, password }),
    revokeSignInAction: own(async (s) => ({ signInId: await s.idIn("sign_ins") })),
    enterCodeAction: own((s) => ({ code: s.recoveryCodes[0] })),
    beginEnrolmentAction: self(),
    finishEnrolmentAction: own(enrolment),
    removeAuthenticatorAction: own(async (s) => ({ authenticatorId: await s.idIn("authenticators") })),
    renewRecoveryCodesAction: self(),
    passkeyChallengeAction: open(),
    signInWithPasskeyAction: proven(touch, { signature: "AAAA" }),
    beginPasskeyAction: self(),
    finishPasskeyAction: own(async (s) => makePasskey(s.url).register(await beginPasskey(s.member.ctx, {}, ADDRESS))),
    renamePasskeyAction: own(async (s) => ({ passkeyId: await s.idIn("passkeys"), name: "Taken" })),
    removePasskeyAction: own(async (s) => ({ passkeyId: await s.idIn("passkeys") })),
    beginProviderSignInAction: open({ returnTo: "/" }),
    finishProviderSignInAction: open((s) => ({ code: s.recoveryCodes[0] })),
    beginLinkAction: self({ provider: "github", returnTo: "/" }),
    unlinkAction: own(linkedToGitHub),
  },
  pages: {
    "/welcome": open("/welcome"),
    "/signin": open("/signin"),
    "/signin/provider": open("/signin/provider"),
    "/signup": open("/signup"),
    "/signup/finish": open("/signup/finish"),
    "/reset": open("/reset"),
    "/reset/finish": open("/reset/finish"),
    "/verify": open("/verify"),
    "/api/auth/[...nextauth]": open("/api/auth/session"),
    "/w/[workspace]/settings/security": readable(at("/settings/security")),
    "/w/[workspace]/settings/phone": readable(at("/settings/phone")),
    "/w/[workspace]/settings/log": readable(at("/settings/log")),
  },
};
