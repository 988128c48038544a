/** Accounts for strangers, where the operator allows that, and for those who were invited. */
import type { Transaction } from "@handback/db/database";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { z } from "zod";
import { INVITATION_PATH, workspacePath } from "../links.ts";
import type { Services } from "../services.ts";
import { acceptInvitation, announceMembership, requireInvitation } from "../workspaces/invitations.ts";
import { type Account, type AccountDetails, createAccount, newAccount } from "./create-account.ts";
import { findLink, linkSecret, spendLink } from "./mailed-links.ts";

/** An invitation's token. */
export const invitation = text(LIMITS.name).optional();

const ONLY_EXISTING =
  "This invitation is for an account that exists already. Sign in, or ask this server's operator for an account.";

export async function hasAccounts(services: Services): Promise<boolean> {
  return (await services.database.asServer((db) => db.user.findFirst({ select: { id: true } }))) !== null;
}

export const signUpRequest = newAccount.pick({ email: true }).extend({ invitation });
type Applicant = z.output<typeof signUpRequest>;

/** Gives who lets them in. It does not look whether the address has an account. */
export async function requireAdmission(
  services: Services,
  { email, invitation: token }: Applicant,
): Promise<"inviter" | "nobody"> {
  if (token) {
    const found = await services.database.asServer((db) => requireInvitation(services, db, token, email));
    if (found.isFromInviter) return "inviter";
    if (!found.makesAccount) throw new Refusal("refused", ONLY_EXISTING);
  }
  if (services.config.signup !== "open") {
    throw new Refusal("refused", "Accounts here are by invitation. Ask a teammate for one, or this server's operator.");
  }
  // Whoever signed up first would void the owner's link.
  if (services.firstRun && !(await hasAccounts(services))) {
    throw new Refusal("refused", "This server has no owner yet. Open the link that it printed.");
  }
  return "nobody";
}

/** Makes the account, if the server lets this person in, and uses up its invitation, or does neither. `next` is the path where they start. */
export async function admit(
  services: Services,
  details: AccountDetails,
  token: string | undefined,
  alongside?: (db: Transaction, account: Account) => Promise<void>,
): Promise<{ userId: string; next: string }> {
  let joined: string | undefined;
  const { userId } = await createAccount(services, details, {
    sponsor: await requireAdmission(services, { email: details.email, invitation: token }),
    async alongside(db, account) {
      await alongside?.(db, account);
      if (token) joined = await acceptInvitation(services, db, token, account);
    },
  });
  if (joined) announceMembership(services, joined, userId);
  return { userId, next: joined ? workspacePath(joined) : "/" };
}

/** With mail, nothing is stored under an address until its owner opens the link. Not even an invitation proves that. */
export async function requestSignUp(services: Services, input: Applicant, address: string): Promise<void> {
  if (!services.mail) throw new Refusal("refused", "This server sends no mail. Reload the page.");
  await requireAdmission(services, input);
  await services.mail.send({ kind: "sign-up", to: input.email, invitation: input.invitation }, address);
}

export const signUpEnd = newAccount.omit({ email: true }).extend({ secret: linkSecret, invitation });

export async function finishSignUp(
  services: Services,
  { secret, invitation: token, name, password }: z.output<typeof signUpEnd>,
): Promise<string> {
  const link = await services.database.asServer((db) => findLink(services, db, { purpose: "sign-up", secret }));
  const { email } = link;
  const { next } = await admit(services, { email, name, password, isVerified: true }, token, (db) =>
    spendLink(db, link),
  );
  return next;
}

export const directSignUp = newAccount.extend({ invitation });

/**
 * Only for a server without mail. A taken address gets no refusal and costs the same hashing, but signing in with the
 * new password then fails: with no mailbox to tell, that much cannot be hidden.
 */
export async function signUp(
  services: Services,
  { invitation: token, ...details }: z.output<typeof directSignUp>,
  address: string,
): Promise<string> {
  if (services.mail) throw new Refusal("refused", "This server verifies addresses by mail. Reload the page.");
  await requireAdmission(services, { email: details.email, invitation: token });
  await services.throttle.guess("sign-up", { address }, async () => null);
  try {
    return (await admit(services, details, token)).next;
  } catch (error) {
    if (isRefusal(error) && error.code === "conflict") return token ? INVITATION_PATH : "/";
    throw error;
  }
}
